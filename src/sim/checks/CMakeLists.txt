target_sources(myelin_sim PRIVATE counters.cpp coverage.cpp)
