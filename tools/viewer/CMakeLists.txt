startrail_subdirectories()
startrail_library(startrail_viewer
  startrail_view_queries startrail_page startrail_db PkgConfig::httplib)
# These spend their time in the queries, and their libraries' headers are slow to optimise.
target_compile_options(startrail_viewer PRIVATE -O1)
