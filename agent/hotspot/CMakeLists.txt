startrail_library(startrail_agent_hotspot startrail_agent_jvm ${CMAKE_DL_LIBS})
startrail_subdirectories()
