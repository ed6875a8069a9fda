startrail_library(startrail_classfile startrail_base absl::flat_hash_map absl::inlined_vector)
