# The JDK makes no difference to these.
startrail_jvm_test(install_test ONCE *)
target_compile_definitions(install_test PRIVATE CMAKE="${CMAKE_COMMAND}" CPACK="${CMAKE_CPACK_COMMAND}")
add_dependencies(install_test installables programs)

# The test builds these against the installed tree. This only tells clang-tidy how they compile.
add_library(consumer OBJECT EXCLUDE_FROM_ALL consumer/analyzer.cc consumer/producer.cc)
target_link_libraries(consumer PRIVATE startrail_operations)
set_target_properties(consumer PROPERTIES UNITY_BUILD OFF)
