find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

myelin_layer(gate STATIC answers.cpp build.cpp checkout.cpp counts.cpp gate.cpp gpu.cpp listings.cpp
  mutants.cpp process.cpp report.cpp selection.cpp session.cpp shaders.cpp suite.cpp text.cpp verifying.cpp)
target_link_libraries(myelin_gate
  PUBLIC myelin_formats
  PRIVATE myelin_budget fmt::fmt-header-only nlohmann_json::nlohmann_json)
# The gate's time goes into the programs that it waits for.
target_compile_options(myelin_gate PRIVATE -O0)
