cmake_minimum_required(VERSION 3.22)
project(Startrail VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Exact traces of Java programs, and tools to analyse them")
include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra)
# Else GCC inlines no function of position-independent code that a library could replace.
add_compile_options(-fno-semantic-interposition)
# As on x86-64, so that bytes mean the same on every processor.
add_compile_options($<$<NOT:$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>>:-fsigned-char>)
# Abseil names some 40 libraries, and each that is loaded delays the traced program.
add_link_options(-Wl,--as-needed)
add_compile_definitions(STARTRAIL_VERSION="${PROJECT_VERSION}")

# Most of a small file's compile time goes to its headers, so a target's files are compiled as
# one batch. CMake leaves out those that have options of their own.
option(CMAKE_UNITY_BUILD "Compile the files of a target as one batch" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# GCC takes a file that a batch includes for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# A batch names its files by absolute paths, which __FILE__ would bring into the code.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  # Relative paths let every checkout on a machine share one cache. Without the sloppiness,
  # nothing that uses a precompiled header is cached.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
    CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE_PROGRAM})
endif()

option(BUILD_TESTING "Build the tests" ON)
include(cmake/portable.cmake)
include(cmake/sanitizers.cmake)
include(cmake/layers.cmake)
include(cmake/targets.cmake)
file(GLOB dependencies CONFIGURE_DEPENDS third_party/*.cmake)
foreach(dependency IN LISTS dependencies)
  include(${dependency})
endforeach()
include(cmake/precompiled_headers.cmake)

add_subdirectory(base)
add_subdirectory(proto)
add_subdirectory(classfile)
add_subdirectory(spec)
add_subdirectory(agent)
add_subdirectory(tools)
startrail_check_layers()
startrail_optimise_sanitized()
startrail_use_product_headers()
include(cmake/install.cmake)

enable_testing()
add_subdirectory(tests)
