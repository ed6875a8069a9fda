# Formats register themselves as commands, so they are linked as objects: an archive would drop them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(startrail_exports OBJECT ${sources})
target_link_libraries(startrail_exports PUBLIC startrail_heap startrail_operations startrail_profiles
                                               startrail_sqlite ZLIB::ZLIB)
