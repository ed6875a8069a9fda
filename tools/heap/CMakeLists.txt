startrail_library(startrail_heap startrail_analyzer startrail_proto startrail_classfile startrail_spec
  ZLIB::ZLIB absl::str_format)
