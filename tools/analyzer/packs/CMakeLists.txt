# Operations register themselves as metrics do, and metrics use them, so they share a target.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
target_sources(startrail_metrics PRIVATE ${sources})
startrail_layer(startrail_metrics)
target_link_libraries(startrail_metrics PUBLIC startrail_graph startrail_operations)
