startrail_jvm_test(layout_end_to_end_test startrail_proto OF_AGENT
  EVERY LayoutDriver.* LayoutFallback.*OfZ Live.*WhileZ*
  # The JDK makes no difference to these.
  ONCE LayoutSpec.* LiveAccess.* LiveFilters.*)
target_sources(layout_end_to_end_test PRIVATE ../events/records.cc)
add_dependencies(layout_end_to_end_test hide_field programs startrail startrail_agent)
