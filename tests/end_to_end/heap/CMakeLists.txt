# VisualVM's heap library: an independent reader of HPROF, for tests only.
# Licence: GPL-2.0 with the Classpath exception.
find_file(VISUALVM_HEAP_JAR org-graalvm-visualvm-lib-jfluid-heap.jar
  PATHS /usr/share/visualvm/visualvm/modules REQUIRED)

startrail_jvm_test(heap_end_to_end_test absl::strings OF_AGENT
  EVERY HeapDump.Agrees* ShowObject.* HeapSizes.* Attach.Records* Attach.EndsWhile*
  ONCE LeakRecipe.* LeakSuspects.* HeapNames.* HeapSizes.OfAnExport*)
target_compile_definitions(heap_end_to_end_test PRIVATE VISUALVM_HEAP_JAR="${VISUALVM_HEAP_JAR}")
startrail_java(heap_programs java 11)
add_dependencies(heap_end_to_end_test heap_programs programs startrail startrail_agent)
