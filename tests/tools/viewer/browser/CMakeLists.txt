startrail_java(viewer_programs java 11)
add_executable(write_shop_trace write_shop_trace.cc)
target_link_libraries(write_shop_trace PRIVATE startrail_proto)
target_compile_options(write_shop_trace PRIVATE -O0)
add_dependencies(write_shop_trace viewer_programs programs programs17)

# One browser and a few traces for all tests. The JDK makes a difference only to lambdas' names.
add_test(NAME ViewerInBrowser COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/run.mjs)
set_tests_properties(ViewerInBrowser PROPERTIES TIMEOUT 600 COST ${STARTRAIL_LONG_TEST_COST}
  ENVIRONMENT
  "STARTRAIL_BUILD=${PROJECT_BINARY_DIR};STARTRAIL_NEWEST_JDK=${newest_jdk};STARTRAIL_NEWEST_RELEASE=${newest_release}")
