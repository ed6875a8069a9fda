startrail_library(startrail_flow startrail_records absl::flat_hash_map HEADERS flow_decoder.h)
# Its loops must become vector code.
set_source_files_properties(word_packer.cc PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops")
