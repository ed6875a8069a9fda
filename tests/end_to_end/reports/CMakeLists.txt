# pprof's own schema, for protoc to read the export by.
# Licence: Apache-2.0.
find_file(PPROF_SCHEMA profile.proto PATHS /usr/share/gocode/src/github.com/google/pprof/proto REQUIRED)

# The JDK makes no difference to these.
startrail_jvm_test(reports_end_to_end_test absl::strings util ONCE * LONG LongRun.Perfetto*)
target_compile_definitions(reports_end_to_end_test PRIVATE
  PPROF_SCHEMA="${PPROF_SCHEMA}" JAR_DIR="${STARTRAIL_JAR_DIR}")
add_dependencies(reports_end_to_end_test
  agent_jars programs programs17 startrail startrail_agent workload)
