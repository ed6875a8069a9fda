startrail_library(startrail_seek startrail_operations protobuf::libprotobuf-lite)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/seek_index.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/seek_index.pb.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --cpp_out=${PROJECT_BINARY_DIR} -I${PROJECT_SOURCE_DIR}
          tools/analyzer/seek/seek_index.proto
  DEPENDS seek_index.proto)
target_sources(startrail_seek PRIVATE ${generated})
