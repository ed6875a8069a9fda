startrail_library(startrail_agent_hotspot jdk_headers ${CMAKE_DL_LIBS})
