myelin_test_program(sim_machine_test SOURCES control_test.cpp memory_test.cpp rig.cpp
  LIBRARIES myelin_sim)
myelin_test(sim.machine LABELS sim COMMAND sim_machine_test)
