# pprof's own schema, for protoc to read the export by.
# Licence: Apache-2.0.
find_file(PPROF_SCHEMA profile.proto PATHS /usr/share/gocode/src/github.com/google/pprof/proto REQUIRED)

startrail_jvm_test(compatibility_test startrail_base absl::strings ONCE *)
target_compile_definitions(compatibility_test PRIVATE PPROF_SCHEMA="${PPROF_SCHEMA}")
