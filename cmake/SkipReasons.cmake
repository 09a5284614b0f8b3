# Makes ctest list why tests were skipped, which it otherwise leaves in its log.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [=[
set(CTEST_CUSTOM_POST_TEST [[bash "@PROJECT_SOURCE_DIR@/scripts/skip-reasons"]])
]=])
