find_package(Boost 1.71 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

myelin_layer(budget STATIC manifest.cpp ptxas_log.cpp redact.cpp statistics.cpp verdict.cpp)
target_link_libraries(myelin_budget PRIVATE Boost::headers nlohmann_json::nlohmann_json)
myelin_optimise_lightly(myelin_budget)
