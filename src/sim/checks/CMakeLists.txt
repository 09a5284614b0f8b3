target_sources(myelin_sim PRIVATE
  counters.cpp coverage.cpp history.cpp ordering.cpp races.cpp shadow.cpp)
