startrail_test(proto_test startrail_graph_format startrail_proto)
target_compile_definitions(proto_test PRIVATE PROTO_FOLDER="${PROJECT_SOURCE_DIR}/proto"
                                              PROTOC="$<TARGET_FILE:protobuf::protoc>")
