startrail_library(startrail_analyzer startrail_proto startrail_classfile startrail_spec
                  absl::flat_hash_map absl::inlined_vector absl::node_hash_map absl::str_format)
startrail_subdirectories()
# The inner loop counts bits, which x86-64 has done in one instruction since 2008.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(startrail_analyzer PRIVATE -mpopcnt)
endif()
