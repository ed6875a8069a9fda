startrail_jvm_test(seek_test startrail_walk EVERY Exceptions.AreInEach* Values.Keep*
  # The JDK makes no difference to these.
  ONCE Seeking.* StackCommand.* Walk.* FirstDifference.* Part.*)
add_dependencies(seek_test programs startrail startrail_agent)
