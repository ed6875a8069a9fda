startrail_library(startrail_container startrail_flow HEADERS trace_reader.h trace_writer.h)

set(generated ${PROJECT_BINARY_DIR}/proto/trace.pb.cc ${PROJECT_BINARY_DIR}/proto/trace.pb.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --cpp_out=${PROJECT_BINARY_DIR} -I${PROJECT_SOURCE_DIR} proto/trace.proto
  DEPENDS ../trace.proto)
target_sources(startrail_container PRIVATE ${generated})
target_link_libraries(startrail_container PRIVATE protobuf::libprotobuf-lite PkgConfig::zstd
                                                  ZLIB::ZLIB)
