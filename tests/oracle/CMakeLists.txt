add_subdirectory(reference)

myelin_test_program(oracle_tests
  SOURCES compare_test.cpp floats_test.cpp fpu_mode_test.cpp hardware_test.cpp inputs_test.cpp
          ternary_test.cpp
  LIBRARIES myelin_oracle myelin_reference)
myelin_test(oracle LABELS oracle COMMAND oracle_tests "~[hardware]~[ternary]")
myelin_test(oracle.ternary LABELS oracle ternary COMMAND oracle_tests "[ternary]")
myelin_test(oracle.hardware LABELS oracle COMMAND oracle_tests "[hardware]")
