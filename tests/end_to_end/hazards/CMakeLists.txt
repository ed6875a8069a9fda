# Debian's Mockito reads class files only up to release 8.
startrail_java(company company 8 -Xlint:-options -cp ${COMPANY_CLASS_PATH})
startrail_agent_jar(company company/MANIFEST.MF)
add_custom_target(company_jar DEPENDS ${java}/company.jar)

startrail_jvm_test(hazards_end_to_end_test absl::strings OF_AGENT
  EVERY Ends.WhileThreadsPark GuardFaults.UnderLibjsig
  OddExits.ThreadStop Stacks.HoldWhatTheyHoldUntraced
  # These need a later JDK than 17.
  *Virtual* Agents.AFlightRecording* Escapes.ClassesThatLoadedInSilence* Modes.AnAotCache*)
target_compile_definitions(hazards_end_to_end_test PRIVATE STARTRAIL_JAR_DIR="${STARTRAIL_JAR_DIR}")
add_dependencies(hazards_end_to_end_test
  agent_jars company company_jar native_calls oracle own_handler programs startrail startrail_agent)
