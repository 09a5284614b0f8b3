myelin_test_program(similarity_test
  SOURCES calls_test.cpp large_test.cpp spec_test.cpp worst_cases_test.cpp
  LIBRARIES myelin myelin_oracle myelin_props myelin_runtime myelin_spec)
foreach(topic IN ITEMS calls worst_cases)
  myelin_test(similarity.${topic} LABELS similarity EACH_BACKEND
    COMMAND similarity_test -\# [\#${topic}_test])
endforeach()
myelin_test(spec.similarity LABELS spec similarity COMMAND similarity_test -\# [\#spec_test])
myelin_test(similarity.large LABELS similarity gpu COMMAND similarity_test -\# [\#large_test])
set_property(TEST similarity.large PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)

myelin_graph_tests(similarity)
