startrail_library(startrail_attach startrail_proto absl::time)
