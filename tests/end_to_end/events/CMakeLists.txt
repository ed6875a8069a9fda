startrail_jvm_test(events_end_to_end_test absl::strings OF_AGENT
  EVERY GcDetails.* MovingObjects.* Compilations.Parking*)
add_dependencies(events_end_to_end_test programs startrail startrail_agent)
