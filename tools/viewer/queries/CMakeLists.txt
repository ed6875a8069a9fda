startrail_library(startrail_view_queries startrail_view_index startrail_each startrail_graph
                  startrail_sources startrail_walk PkgConfig::re2)
