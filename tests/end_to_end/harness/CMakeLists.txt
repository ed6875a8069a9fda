startrail_library(startrail_harness startrail_spec GTest::gtest)
startrail_test_code(startrail_harness)
target_compile_definitions(startrail_harness PRIVATE
  STARTRAIL_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  STARTRAIL_BUILD_DIR="${PROJECT_BINARY_DIR}"
  STARTRAIL_JDK_HOME="${JDK_HOME}"
  STARTRAIL_WORKLOAD_CLASS_PATH="${WORKLOAD_CLASS_PATH}"
  STARTRAIL_COMPANY_CLASS_PATH="${COMPANY_CLASS_PATH}"
  STARTRAIL_ASM_CLASS_PATH="${ASM_CLASS_PATH}")
