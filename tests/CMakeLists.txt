add_subdirectory(benchmarks/peers)
file(WRITE ${PROJECT_BINARY_DIR}/java/jacoco_jar.txt ${STARTRAIL_JAR_DIR}/org.jacoco.agent.jar)

# The demo and the benchmarks run these programs too.
startrail_java(workload workloads 11 -cp ${WORKLOAD_JARS})
startrail_java(programs end_to_end/programs 11)
set(WORKLOAD_CLASS_PATH ${PROJECT_BINARY_DIR}/java/workload:${WORKLOAD_JARS})
file(WRITE ${PROJECT_BINARY_DIR}/java/workload_class_path.txt ${WORKLOAD_CLASS_PATH})
file(WRITE ${PROJECT_BINARY_DIR}/java/home.txt ${JDK_HOME})
if(benchmark_FOUND)
  add_subdirectory(benchmarks/micro)
endif()

if(NOT BUILD_TESTING)
  return()
endif()

# The build's own JDK, then one of each other release.
set(STARTRAIL_TEST_JDKS "" CACHE STRING "More JDKs to test on: home folders, joined by colons")
option(STARTRAIL_TEST_LONG "Run the longest tests too" OFF)
option(STARTRAIL_TEST_EVERYTHING "Run the slow tests on every JDK too" OFF)
string(REPLACE ":" ";" more_jdks "${STARTRAIL_TEST_JDKS}")
set(TESTED_JDKS "")
set(releases "")
foreach(home IN LISTS JDK_HOME more_jdks)
  startrail_jdk_release(${home} release)
  if(NOT release IN_LIST releases)
    list(APPEND releases ${release})
    list(APPEND TESTED_JDKS ${home})
  endif()
endforeach()
set(newest_release 0)
foreach(home IN LISTS TESTED_JDKS)
  startrail_jdk_release(${home} release)
  if(release GREATER newest_release)
    set(newest_release ${release})
    set(newest_jdk ${home})
  endif()
endforeach()
list(JOIN releases ", " summary)
if(TESTED_JDKS STREQUAL JDK_HOME)
  string(APPEND summary " only; STARTRAIL_TEST_JDKS=HOME:HOME adds others")
endif()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/tested_jdks.txt "testing on JDK ${summary}\n")

# CTest starts the costliest tests first, so that no core is idle at the end. A first run knows no
# costs but this one, of the tests that are whole suites.
set(STARTRAIL_LONG_TEST_COST 100)

startrail_precompile(test_headers <gmock/gmock.h> <gtest/gtest.h> <random>)
target_link_libraries(test_headers PRIVATE GTest::gmock)
target_compile_options(test_headers PRIVATE -O0)

startrail_subdirectories()
