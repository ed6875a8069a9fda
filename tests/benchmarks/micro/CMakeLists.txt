# Only `./dev bench micro` builds this.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(microbenchmarks EXCLUDE_FROM_ALL ${sources})
set_target_properties(microbenchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(microbenchmarks PRIVATE
  startrail_agent_instrument startrail_analyzer benchmark::benchmark)
