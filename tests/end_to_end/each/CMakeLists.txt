startrail_java(benchmarks benchmarks 11)

startrail_jvm_test(each_end_to_end_test absl::strings OF_AGENT
  EVERY CallCosts.AreTheSame* HandOffs.CountWith* Repeatable.Pins* EachWindow.KeepsTheWork*
  # The JDK makes no difference to these. Debian's Mockito and Ant do not run on every JDK.
  ONCE Baselines.* Builds.* Gate.* Maven/* ScopeOptions.*
  LONG Maven/Suite.GivesTheSameBaselineInTwenty* Builds.Ant* Builds.Gradle*)
target_compile_definitions(each_end_to_end_test PRIVATE
  JAR_DIR="${STARTRAIL_JAR_DIR}" MAVEN_REPO="${STARTRAIL_MAVEN_REPO}")
add_dependencies(each_end_to_end_test benchmarks programs programs17 startrail startrail_agent)
