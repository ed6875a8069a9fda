# Commands register themselves, so they go straight into the executable: an archive would drop them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(startrail ${sources})
startrail_layer(startrail)
startrail_optimise_lightly(startrail)
set_target_properties(startrail PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -O0)
file(RELATIVE_PATH agent_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(agent_arguments.cc PROPERTIES
  COMPILE_DEFINITIONS STARTRAIL_AGENT_FOLDER="${agent_folder}")
target_link_libraries(startrail PRIVATE
  startrail_agent_options
  startrail_attach
  startrail_db
  startrail_exports
  startrail_gate
  startrail_heap
  startrail_heap_viewer
  startrail_metrics
  startrail_operations
  startrail_reports
  startrail_seek
  startrail_viewer
  CLI11::CLI11)
