startrail_library(startrail_reports startrail_command startrail_analyses startrail_graph
                  startrail_sources SELF_REGISTERING)
