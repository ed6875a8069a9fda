startrail_library(startrail_classfile absl::status absl::statusor absl::strings absl::flat_hash_map
                  absl::inlined_vector)
