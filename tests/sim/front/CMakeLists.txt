myelin_test_program(sim_front_test
  SOURCES evaluate.cpp floats_test.cpp integers_test.cpp matrices_test.cpp parser_test.cpp
  LIBRARIES myelin_sim myelin_oracle)
myelin_test(sim.front LABELS sim COMMAND sim_front_test)
