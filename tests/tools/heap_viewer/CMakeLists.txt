startrail_java(heap_viewer_programs java 11)
add_executable(write_layout_trace write_layout_trace.cc)
target_link_libraries(write_layout_trace PRIVATE startrail_proto)
target_compile_options(write_layout_trace PRIVATE -O0)
add_dependencies(write_layout_trace heap_viewer_programs)

# The JDK makes no difference to them.
foreach(test IN ITEMS HeapPageInBrowser:run.mjs HeapScriptCommand:command.mjs)
  string(REPLACE : ";" test ${test})
  list(POP_FRONT test name file)
  add_test(NAME ${name} COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 COST ${STARTRAIL_LONG_TEST_COST}
    ENVIRONMENT STARTRAIL_BUILD=${PROJECT_BINARY_DIR})
endforeach()
