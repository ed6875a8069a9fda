# A call into the JVM can always fail, so its result must be looked at.
add_compile_options(-Werror=unused-result)
startrail_subdirectories()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(startrail_agent SHARED ${sources})
startrail_layer(startrail_agent)
target_link_libraries(startrail_agent PRIVATE startrail_agent_attach startrail_agent_control
                      startrail_agent_events startrail_agent_heap startrail_agent_limits
                      startrail_agent_runtime startrail_agent_step)
target_link_options(startrail_agent PRIVATE -Wl,--no-undefined
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(startrail_agent PROPERTIES OUTPUT_NAME startrail
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(STARTRAIL_SANITIZE STREQUAL address)
  # The JVM is not built with the sanitizer's library, so the tests preload it.
  target_link_options(startrail_agent PRIVATE -shared-libasan)
endif()
