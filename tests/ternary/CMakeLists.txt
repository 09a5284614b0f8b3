myelin_test_program(ternary_test SOURCES calls_test.cpp large_test.cpp LIBRARIES myelin myelin_oracle)
myelin_test(ternary.calls LABELS ternary EACH_BACKEND COMMAND ternary_test -\# [\#calls_test])
myelin_test(ternary.large LABELS ternary gpu COMMAND ternary_test -\# [\#large_test])
set_property(TEST ternary.large PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)
