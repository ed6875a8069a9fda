# Metrics register themselves, so they are linked as objects: an archive would drop them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(startrail_metrics OBJECT ${sources})
target_link_libraries(startrail_metrics PUBLIC startrail_analyzer)
