# The sanitizer needs nothing else of the library.
myelin_test_program(diagnostics_test
  SOURCES sanitize_test.cpp ${PROJECT_SOURCE_DIR}/src/runtime/sanitize.cpp
  LIBRARIES myelin::oracle)
myelin_test(runtime.diagnostics LABELS runtime COMMAND diagnostics_test)
