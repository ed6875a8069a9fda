startrail_library(startrail_attach startrail_control absl::time)
