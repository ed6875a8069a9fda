file(GLOB_RECURSE python_files CONFIGURE_DEPENDS python/*.py)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/python_files.cc)
add_custom_command(OUTPUT ${embedded} DEPENDS ${python_files} embed.cmake
  COMMAND ${CMAKE_COMMAND} -DOUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  COMMENT "Embedding the script host" VERBATIM)
add_library(startrail_script_host STATIC ${embedded})
target_include_directories(startrail_script_host PUBLIC ${PROJECT_SOURCE_DIR})

startrail_library(startrail_heap_viewer
  startrail_script_host startrail_heap startrail_view_queries absl::time)
# They only pass messages on, and their JSON library is slow to optimise.
set_source_files_properties(heap_service.cc script_runner.cc PROPERTIES COMPILE_OPTIONS -O0)
startrail_optimise_lightly(startrail_heap_viewer)
