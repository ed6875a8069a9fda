startrail_library(startrail_heap startrail_proto startrail_classfile ZLIB::ZLIB absl::str_format)
