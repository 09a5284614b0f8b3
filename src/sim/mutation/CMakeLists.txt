target_sources(myelin_sim PRIVATE catalog.cpp operators.cpp origin.cpp)
