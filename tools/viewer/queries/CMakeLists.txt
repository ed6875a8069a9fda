startrail_library(startrail_view_queries startrail_view_index PkgConfig::re2 PkgConfig::libzip)
