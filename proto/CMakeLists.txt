find_package(Threads REQUIRED)
startrail_library(startrail_proto absl::status absl::statusor absl::strings absl::flat_hash_map
                  Threads::Threads)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/trace.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/trace.pb.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --cpp_out=${PROJECT_BINARY_DIR} -I${PROJECT_SOURCE_DIR} proto/trace.proto
  DEPENDS trace.proto)
target_sources(startrail_proto PRIVATE ${generated})
target_link_libraries(startrail_proto PRIVATE protobuf::libprotobuf-lite PkgConfig::xxhash
                                              PkgConfig::zstd ZLIB::ZLIB)

# Some builds of xxHash can pick the processor's widest vectors at run time.
include(CheckLibraryExists)
check_library_exists(xxhash XXH3_64bits_dispatch "${xxhash_LIBDIR}" HAVE_XXH3_DISPATCH)
find_file(XXH3_DISPATCH_HEADER xxh_x86dispatch.h HINTS ${xxhash_INCLUDEDIR})
if(HAVE_XXH3_DISPATCH AND XXH3_DISPATCH_HEADER)
  set_source_files_properties(checksum.cc PROPERTIES COMPILE_DEFINITIONS STARTRAIL_XXH3_DISPATCH)
endif()
# Its loops must become vector code.
set_source_files_properties(word_packer.cc PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops")
