# Reports register themselves as commands, so they are linked as objects: an archive would drop them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(startrail_reports OBJECT ${sources})
target_link_libraries(startrail_reports PUBLIC startrail_operations startrail_profiles)
