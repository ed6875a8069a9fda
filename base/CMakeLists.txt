find_package(Threads REQUIRED)
startrail_library(startrail_base absl::status absl::statusor absl::strings absl::str_format
                  absl::flat_hash_map Threads::Threads)
target_link_libraries(startrail_base PRIVATE PkgConfig::xxhash PkgConfig::zstd)

# Some builds of xxHash can pick the processor's widest vectors at run time.
include(CheckLibraryExists)
check_library_exists(xxhash XXH3_64bits_dispatch "${xxhash_LIBDIR}" HAVE_XXH3_DISPATCH)
find_file(XXH3_DISPATCH_HEADER xxh_x86dispatch.h HINTS ${xxhash_INCLUDEDIR})
if(HAVE_XXH3_DISPATCH AND XXH3_DISPATCH_HEADER)
  set_source_files_properties(checksum.cc PROPERTIES COMPILE_DEFINITIONS STARTRAIL_XXH3_DISPATCH)
endif()
