startrail_library(startrail_agent_core startrail_agent_hotspot startrail_agent_options
                  startrail_agent_output startrail_classfile absl::hash absl::node_hash_map)
