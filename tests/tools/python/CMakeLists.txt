if(NOT PYTHON_PACKAGE_FOUND)
  message(WARNING "The Python package cannot be built here, so it is not tested.")
  return()
endif()

startrail_java(python_programs java 11)
add_custom_target(python_test_inputs ALL)
add_dependencies(python_test_inputs python_package python_programs programs programs17)
# One process, so that all tests share a few traces. Only virtual threads need a later JDK.
add_test(NAME Python WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${PROJECT_BINARY_DIR}/startrail-python -m pytest -q -p no:cacheprovider)
set_tests_properties(Python PROPERTIES TIMEOUT 600 COST ${STARTRAIL_LONG_TEST_COST} ENVIRONMENT
  "STARTRAIL_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1;PYTEST_DISABLE_PLUGIN_AUTOLOAD=1;STARTRAIL_NEWEST_JDK=${newest_jdk}")
