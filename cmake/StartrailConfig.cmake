# find_package(Startrail) gives the targets Startrail::proto, ::classfile, ::spec, ::analyzer,
# ::operations and ::metrics.
include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(PkgConfig)
find_dependency(Protobuf)
find_dependency(Threads)
find_dependency(ZLIB)
pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED QUIET IMPORTED_TARGET libzstd)
include(${CMAKE_CURRENT_LIST_DIR}/StartrailTargets.cmake)
