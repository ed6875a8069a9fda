# What becomes of a trace on its way out does not depend on the JDK, so one JDK is enough.
startrail_jvm_test(output_end_to_end_test startrail_proto OF_AGENT ONCE *)
add_dependencies(output_end_to_end_test
  agent_jars oracle programs programs17 startrail startrail_agent)
