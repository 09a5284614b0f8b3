myelin_test_program(transformer_test SOURCES calls_test.cpp large_test.cpp spec_test.cpp
  LIBRARIES myelin myelin_backends myelin_oracle myelin_spec)
myelin_test(transformer.calls LABELS transformer EACH_BACKEND WEBGPU
  COMMAND transformer_test -\# [\#calls_test])
myelin_test(spec.transformer LABELS spec transformer
  COMMAND transformer_test -\# [\#spec_test]~[sweep])
myelin_test(transformer.large LABELS transformer gpu COMMAND transformer_test -\# [\#large_test])
set_property(TEST transformer.large PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)

myelin_graph_tests(transformer)
