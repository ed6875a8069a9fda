startrail_library(startrail_view_index
  startrail_operations absl::flat_hash_map absl::flat_hash_set PkgConfig::zstd)
