startrail_library(startrail_agent_options startrail_spec absl::statusor absl::strings)
