startrail_subdirectories()
