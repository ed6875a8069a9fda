startrail_jvm_test(platform_end_to_end_test absl::strings startrail_metrics startrail_operations
  startrail_each startrail_exports startrail_reports startrail_view_index
  EVERY LaterJdk.* SmallRuntime.*
  ONCE LongRun.*
  LONG LaterJdk.MayLackAny*)
add_dependencies(platform_end_to_end_test
  agent_jars hide_field later_jdk oracle programs startrail startrail_agent workload)
