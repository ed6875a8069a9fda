# Builds under sanitizers, which need Clang. Their target `sanitized` runs what suits each.
set(STARTRAIL_SANITIZE "" CACHE STRING "address (with undefined behaviour, and fuzzers) or thread")
if(STARTRAIL_SANITIZE)
  # Release is for fuzzing and for the agent in a JVM. Debug is for unit tests, which take far longer
  # to optimise than to run.
  set(CMAKE_CXX_FLAGS_RELEASE -O1)
  set(CMAKE_CXX_FLAGS_DEBUG -O0)
  add_compile_options(-gline-tables-only -D_GLIBCXX_ASSERTIONS)
  set(sanitizers -fsanitize=${STARTRAIL_SANITIZE})
  if(STARTRAIL_SANITIZE STREQUAL address)
    list(APPEND sanitizers -fsanitize=undefined -fno-sanitize-recover=all
      $<$<CONFIG:Release>:-fsanitize=fuzzer-no-link>)
  endif()
  add_compile_options(${sanitizers})
  add_link_options(${sanitizers})
  if(NOT STARTRAIL_TEST_LONG)
    # UBSan's checks of pointers in the libraries' templates are half of all code at -O0. ASan still
    # checks each access there.
    file(CONFIGURE OUTPUT unchecked.txt CONTENT
      "[alignment|null|vptr|object-size|pointer-overflow|function]\nsrc:/usr/*\n")
    add_compile_options($<$<CONFIG:Debug>:-fsanitize-ignorelist=${PROJECT_BINARY_DIR}/unchecked.txt>)
  endif()
  add_custom_target(sanitized)
endif()

# The unit tests spend most of their time in these, and run every time, while compiling is cached.
function(startrail_optimise_sanitized)
  if(STARTRAIL_SANITIZE AND CMAKE_BUILD_TYPE STREQUAL Debug)
    set_property(TARGET startrail_base startrail_container startrail_flow startrail_records
      startrail_view_index APPEND PROPERTY COMPILE_OPTIONS -O1)
  endif()
endfunction()

# startrail_run_sanitized(PROGRAM [ARGUMENT...])
function(startrail_run_sanitized program)
  # Sanitizers of this age fail at random under the widest address randomisation.
  add_custom_target(run_${program} COMMENT "Running ${program}" VERBATIM
    COMMAND timeout --verbose 600 setarch -R $<TARGET_FILE:${program}> ${ARGN})
  add_dependencies(sanitized run_${program})
endfunction()
