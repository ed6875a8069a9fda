file(GLOB java_sources CONFIGURE_DEPENDS java/*.java)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/probes_class.inc)
add_custom_command(OUTPUT ${embedded} DEPENDS ${java_sources} embed_class.cmake VERBATIM
  COMMENT "Compiling StartrailProbes"
  COMMAND ${Java_JAVAC_EXECUTABLE} -source 11 -target 11 -Xlint:-options -g:none -proc:none
    --patch-module java.base=${CMAKE_CURRENT_SOURCE_DIR}/java -d classes ${java_sources}
  COMMAND ${CMAKE_COMMAND} -DCLASS=classes/java/lang/StartrailProbes.class -DOUTPUT=${embedded}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_class.cmake)

startrail_library(startrail_agent_runtime startrail_agent_instrument startrail_agent_loading
                  PkgConfig::libffi)
target_sources(startrail_agent_runtime PRIVATE ${embedded})
