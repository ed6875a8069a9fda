startrail_library(startrail_agent_events startrail_agent_core startrail_hotspot_drivers
                  startrail_agent_live)
