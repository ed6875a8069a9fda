startrail_library(startrail_agent_hotspot jdk_headers absl::statusor ${CMAKE_DL_LIBS})
startrail_subdirectories()
