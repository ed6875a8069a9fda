# A test builds this against other versions of its libraries. This only tells clang-tidy how it compiles.
add_library(other_libraries OBJECT EXCLUDE_FROM_ALL other_libraries.cc)
target_link_libraries(other_libraries PRIVATE jdk_headers)
