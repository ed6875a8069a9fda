startrail_library(startrail_agent_core startrail_agent_options startrail_agent_output
                  startrail_hotspot_gc startrail_hotspot_stack absl::hash absl::node_hash_map)
