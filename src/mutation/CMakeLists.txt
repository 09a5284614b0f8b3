find_package(nlohmann_json 3.10 REQUIRED)

myelin_layer(mutation STATIC cache.cpp campaign.cpp cases.cpp html.cpp journal.cpp json.cpp
  mutants.cpp record.cpp results.cpp shader_campaign.cpp shader_mutants.cpp shader_results.cpp
  suite.cpp table.cpp text.cpp waivers.cpp workers.cpp)
target_link_libraries(myelin_mutation PUBLIC myelin_verify myelin_runtime
  PRIVATE myelin_formats nlohmann_json::nlohmann_json)
set_property(SOURCE mutants.cpp PROPERTY COMPILE_DEFINITIONS
  "MYELIN_SOURCE_ROOT=\"${PROJECT_SOURCE_DIR}\"")
myelin_optimise_lightly(myelin_mutation)
# These are slow to optimise at all.
set_source_files_properties(html.cpp json.cpp shader_results.cpp table.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
