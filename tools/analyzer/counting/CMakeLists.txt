startrail_library(startrail_counting startrail_model absl::node_hash_map)
# The inner loops count bits, which x86-64 has done in one instruction since 2008.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(startrail_counting PRIVATE -mpopcnt)
endif()
