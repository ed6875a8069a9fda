# Makes build/python/startrail, and build/startrail-python, an interpreter that can import it.
if(NOT PYTHON_PACKAGE_FOUND)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/startrail)
file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
Python3_add_library(python_package MODULE WITH_SOABI ${sources})
startrail_layer(python_package native/*)
set_target_properties(python_package PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
# It works a batch at a time, and pybind11 is slow to optimise.
set_source_files_properties(native/module.cc PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(python_package SYSTEM PRIVATE ${PYBIND11_INCLUDE_DIR})
target_link_libraries(python_package PRIVATE
  startrail_db startrail_each startrail_graph startrail_heap startrail_metrics
  startrail_operations startrail_walk)

# Links, so that an edit takes effect without a build.
file(GLOB stale ${package}/*.py ${package}/*.pyi)
file(GLOB modules CONFIGURE_DEPENDS startrail/*.py startrail/*.pyi startrail/py.typed)
file(REMOVE ${stale} ${package}/py.typed)
file(WRITE ${package}/built_for.txt "${Python3_EXECUTABLE} (Python ${Python3_VERSION})")
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

configure_file(startrail-python.sh ${PROJECT_BINARY_DIR}/startrail-python @ONLY)

# What setup.py puts into the wheel, beside the Python files.
if(STARTRAIL_STATIC_LIBRARIES)
  target_link_options(python_package PRIVATE
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
  install(TARGETS python_package DESTINATION startrail COMPONENT python EXCLUDE_FROM_ALL)
  install(DIRECTORY ${STARTRAIL_STATIC_LIBRARIES}/licences DESTINATION startrail
    COMPONENT python EXCLUDE_FROM_ALL)
endif()
