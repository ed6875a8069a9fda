startrail_jvm_test(compatibility_test ONCE *)
