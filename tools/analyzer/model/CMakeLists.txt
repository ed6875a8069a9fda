startrail_library(startrail_model startrail_proto startrail_classfile startrail_spec
                  absl::str_format HEADERS escape.h operation.h)
