startrail_library(startrail_view_index startrail_analyses startrail_seek startrail_walk
                  absl::flat_hash_map absl::flat_hash_set)
