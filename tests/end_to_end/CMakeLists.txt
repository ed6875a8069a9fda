startrail_java(programs17 programs/java17 17)
startrail_java(oracle oracle 11 -cp ${ASM_CLASS_PATH})

# -javaagent wants a jar, but finds the classes on the class path.
set(oracle_jar ${PROJECT_BINARY_DIR}/java/oracle.jar)
add_custom_command(OUTPUT ${oracle_jar} DEPENDS oracle/MANIFEST.MF VERBATIM
  COMMAND ${Java_JAR_EXECUTABLE} cfm ${oracle_jar} ${CMAKE_CURRENT_SOURCE_DIR}/oracle/MANIFEST.MF)
add_custom_target(oracle_jar DEPENDS ${oracle_jar})

startrail_subdirectories()
startrail_jvm_test(end_to_end_test)
add_dependencies(end_to_end_test programs programs17 workload oracle oracle_jar)
