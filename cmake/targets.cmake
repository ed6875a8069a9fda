# Every folder is one target made of the sources in it, so adding a file needs no edit here.

# startrail_library(NAME [DEPENDENCY...] [SELF_REGISTERING] [HEADERS FILE...]): the HEADERS are
# its public ones in the folder above. Nothing refers to code that registers itself, so an archive
# would drop it, and it is linked as objects.
function(startrail_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given SELF_REGISTERING "" HEADERS)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  if(given_SELF_REGISTERING)
    add_library(${name} OBJECT ${sources})
  else()
    add_library(${name} STATIC ${sources})
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH above)
  list(TRANSFORM given_HEADERS PREPEND ${above}/)
  startrail_layer(${name} ${given_HEADERS})
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_link_libraries(${name} PUBLIC ${given_UNPARSED_ARGUMENTS})
endfunction()

# startrail_optimise_lightly(TARGET): for code that spends its time in other targets or in libraries.
# It compiles in three quarters of the time.
function(startrail_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# startrail_test_code(TARGET): compiles the target with the precompiled GoogleTest. Tests spend their
# time in the code under test, and compile several times faster at -O0.
function(startrail_test_code target)
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM test_headers)
endfunction()

function(startrail_test_executable name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  startrail_test_code(${name})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
endfunction()

# startrail_test(NAME [DEPENDENCY...])
function(startrail_test name)
  startrail_test_executable(${name} ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
  if(STARTRAIL_SANITIZE STREQUAL address AND STARTRAIL_TEST_LONG)
    startrail_run_sanitized(${name} --gtest_brief=1)
  elseif(STARTRAIL_SANITIZE STREQUAL address)
    # These repeat the uncompressed case for each bit or byte, mostly inside the libraries.
    startrail_run_sanitized(${name} --gtest_brief=1 --gtest_filter=-*Test.Every*/zstd:*Test.Every*/gzip)
  elseif(STARTRAIL_SANITIZE AND name STREQUAL output_test)
    # TSan keeps a clock for each word that a probe stores, which is too much for 400 threads.
    startrail_run_sanitized(${name} --gtest_brief=1 --gtest_filter=-*WithManyBusyThreads*)
  endif()
endfunction()

# startrail_jvm_test(NAME [DEPENDENCY...] [OF_AGENT] [EVERY PATTERN...] [ONCE PATTERN...]
# [LONG PATTERN...]): tests that use the end-to-end harness, under names such as jdk21.Suite.Case.
# GoogleTest patterns say where they run; docs/development.md has the table. `./dev test --all`
# repeats those OF_AGENT, but for the long ones, with the agent under sanitizers.
function(startrail_jvm_test name)
  cmake_parse_arguments(PARSE_ARGV 1 given OF_AGENT "" "EVERY;ONCE;LONG")
  set(label tools)
  if(given_OF_AGENT)
    set(label agent)
  endif()
  startrail_test_executable(${name} startrail_harness ${given_UNPARSED_ARGUMENTS})
  list(JOIN given_LONG : long)
  foreach(home IN LISTS TESTED_JDKS)
    startrail_jdk_release(${home} release)
    set(chosen *)
    set(left_out ${given_LONG})
    if(NOT home STREQUAL JDK_HOME AND NOT STARTRAIL_TEST_EVERYTHING)
      list(APPEND left_out ${given_ONCE})
      if(given_EVERY AND NOT STARTRAIL_TEST_LONG)
        list(JOIN given_EVERY : chosen)
      endif()
    elseif(long AND (STARTRAIL_TEST_LONG OR STARTRAIL_TEST_EVERYTHING))
      startrail_discover_jvm_tests(${name} ${home} ${release} ${long} long)
    endif()
    list(JOIN left_out : left_out)
    startrail_discover_jvm_tests(${name} ${home} ${release} ${chosen}-${left_out} ${label})
  endforeach()
endfunction()

function(startrail_discover_jvm_tests name home release filter label)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_PREFIX jdk${release}.
    TEST_FILTER ${filter} NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 LABELS ${label} ENVIRONMENT STARTRAIL_TEST_JDK=${home})
endfunction()

# startrail_jdk_release(HOME VARIABLE): the JDK's feature release, such as 17.
function(startrail_jdk_release home variable)
  execute_process(COMMAND ${home}/bin/java --full-version OUTPUT_VARIABLE version)
  if(NOT version MATCHES " ([0-9]+)")
    message(FATAL_ERROR "${home} is not the home folder of a JDK 11 or later.")
  endif()
  set(${variable} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

# startrail_java(NAME FOLDER RELEASE [JAVAC-ARGUMENT...]): compiles FOLDER/*.java, without -g, to
# build/java/NAME.
function(startrail_java name folder release)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.java)
  set(classes ${PROJECT_BINARY_DIR}/java/${name})
  add_custom_command(OUTPUT ${classes}.stamp DEPENDS ${sources} COMMENT "Compiling ${name}" VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${Java_JAVAC_EXECUTABLE} --release ${release} -encoding UTF-8 -proc:none ${ARGN}
      -d ${classes} ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${classes}.stamp)
  add_custom_target(${name} DEPENDS ${classes}.stamp)
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(startrail_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
