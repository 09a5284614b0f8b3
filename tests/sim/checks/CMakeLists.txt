myelin_test_program(sim_checks_test SOURCES races_test.cpp tallies_test.cpp LIBRARIES myelin_sim)
myelin_test(sim.checks LABELS sim COMMAND sim_checks_test)
