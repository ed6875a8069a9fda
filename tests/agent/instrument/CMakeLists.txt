# The listing needs the constant that names a LocalVariableTable.
startrail_java(probe_samples golden 11 -g:vars)

startrail_test(probes_test startrail_agent_instrument startrail_harness absl::str_format)
add_dependencies(probes_test probe_samples)
