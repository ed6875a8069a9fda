file(GLOB java_sources CONFIGURE_DEPENDS java/*.java java/parts/*.java)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/probes_class.inc)
add_custom_command(OUTPUT ${embedded} VERBATIM
  DEPENDS ${java_sources} embed_class.cmake join_parts.cmake
  COMMENT "Compiling StartrailProbes"
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/java -DOUTPUT=java
    -P ${CMAKE_CURRENT_SOURCE_DIR}/join_parts.cmake
  COMMAND ${Java_JAVAC_EXECUTABLE} -source 11 -target 11 -Xlint:-options -g:none -proc:none
    --patch-module java.base=java -d classes java/Class.java java/Thread.java
    java/StartrailProbes.java
  COMMAND ${CMAKE_COMMAND} -DCLASS=classes/java/lang/StartrailProbes.class -DOUTPUT=${embedded}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_class.cmake)

startrail_library(startrail_agent_runtime startrail_agent_graph startrail_agent_instrument
                  startrail_agent_loading PkgConfig::libffi)
target_sources(startrail_agent_runtime PRIVATE ${embedded})
