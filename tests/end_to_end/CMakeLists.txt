set(java ${PROJECT_BINARY_DIR}/java)
startrail_java(programs17 programs/java17 17)
startrail_java(generators generators 11 -cp ${ASM_CLASS_PATH})
startrail_java(oracle oracle 11 -cp ${ASM_CLASS_PATH})

# -javaagent wants a jar, but needs only its manifest: the classes are on the class path.
function(startrail_agent_jar name manifest)
  add_custom_command(OUTPUT ${java}/${name}.jar DEPENDS ${manifest} VERBATIM
    COMMAND ${Java_JAR_EXECUTABLE} cfm ${java}/${name}.jar ${CMAKE_CURRENT_SOURCE_DIR}/${manifest})
endfunction()
startrail_agent_jar(oracle oracle/MANIFEST.MF)
startrail_agent_jar(redefinition programs/Redefinition.MF)
add_custom_command(OUTPUT ${java}/jacocoagent.jar WORKING_DIRECTORY ${java} VERBATIM
  COMMAND ${Java_JAR_EXECUTABLE} xf ${STARTRAIL_JAR_DIR}/org.jacoco.agent.jar jacocoagent.jar)
add_custom_target(agent_jars
  DEPENDS ${java}/oracle.jar ${java}/redefinition.jar ${java}/jacocoagent.jar)

startrail_subdirectories()
# Only `./dev test --all` runs these, which need a later JDK than 17.
if(NOT STARTRAIL_TEST_LONG)
  set(slow Java21/Program.UnderGraph/* Java21/Program.WithValues/* Java21/Program.UnderAll/PatternSwitches Java21/Program.UnderMetrics/VirtualThreadSwarm)
endif()
startrail_jvm_test(end_to_end_test startrail_analyzer startrail_classfile OF_AGENT
  EVERY HelloWorld.* Preset.* Java21/* Counters.Reach* Counters.Tell* EqualsOracle.ClassInitialisers
  OwnFrames.EqualJvmtiUnder* OpaqueMethods.*Instructions NativeCode.CallsBothWays*
  Pause.EndsAtACall* Lifetimes.Each* Program.UnderMetrics/HotIntrinsics Program.UnderMetrics/IndyFeatures
  # These need a later JDK than 17.
  Collector.CompactObjectHeaders OwnFrames.EqualJvmtiOnVirtual* OwnFrames.EqualJvmtiWhile*
  ONCE ${slow}
  # The JDK makes no difference to these.
  Commands.* CountersOnce.* FullClasses.* Oracle.* RunCommand.* StopsBeforeMain.*
  Pause.C* Pause.EndsAhead* ImpliedPaths.* MetricsOnce.* Outputs.* Patterns.* PipelineCommands.*
  # These are slow, and quicker tests cover the same ground on every JDK.
  Program.UnderAll/* Program.WithValues/* JitEqualsInterpreter.* EqualsOracle.Throw* EqualsOracle.SeveralThreads
  EnginesAgree.Throw* Counters.GiveWhat* Counters.SurviveAKill
  EqualsJvmAllocations.Xalan SameChecksums.Javac SameChecksums.Xalan SecondAgent.JacocoSecond
  Undisturbed.OrderOf* Java21/Program.UnderAll/VirtualThreadSwarm
  # Each takes long, and has a sibling that CI runs.
  LONG Counters.GoPast* Program.UnderGraph/* Program.UnderAll/HotIntrinsics Program.UnderAll/StackOverflowRecovery
  Program.UnderAll/HugeMethods Program.UnderAll/IndyFeatures Program.UnderAll/HeapShapes
  Program.UnderAll/MidBlockThrows Program.UnderAll/ReflectionShape
  Program.WithValues/H* Program.WithValues/Exit* Program.WithValues/StackOverflowRecovery
  JitEqualsInterpreter.Xalan JitEqualsInterpreter.ThrowsIn* EnginesAgree.ThrowsIn*)
add_dependencies(end_to_end_test
  agent_jars allocation_oracle frame_oracle freed_memory_check generators method_id_census
  native_calls oracle programs programs17 workload)
