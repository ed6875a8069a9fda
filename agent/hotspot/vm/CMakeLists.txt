startrail_library(startrail_hotspot_vm startrail_agent_jvm ${CMAKE_DL_LIBS})
