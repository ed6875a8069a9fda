startrail_jvm_test(graph_test startrail_graph startrail_heap absl::strings OF_AGENT
  EVERY Deaths.AreThose* GraphAndDump.RacingWrites
  ONCE Cache.* GcTrace.* GraphInput.* GraphSites.*
  LONG GraphAndDump.Javac GraphAndDump.H2 GraphAndDump.Xalan)
startrail_java(graph_programs java 11)
add_dependencies(graph_test graph_programs native_stores programs startrail startrail_agent workload)
