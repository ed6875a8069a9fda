startrail_library(startrail_heap startrail_analyzer ZLIB::ZLIB)
