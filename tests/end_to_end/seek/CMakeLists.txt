# The JDK makes no difference to these.
startrail_jvm_test(seek_test startrail_seek ONCE *)
add_dependencies(seek_test programs startrail startrail_agent)
