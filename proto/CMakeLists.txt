startrail_library(startrail_proto absl::status absl::statusor absl::strings absl::flat_hash_map)
