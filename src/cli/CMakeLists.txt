find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

myelin_layer(cli_commands STATIC check_report.cpp command.cpp info.cpp parse_tensor.cpp run.cpp
  tensors.cpp ternary.cpp verify.cpp)
target_link_libraries(myelin_cli_commands
  PUBLIC myelin_verify myelin_formats
  PRIVATE myelin_backends fmt::fmt-header-only nlohmann_json::nlohmann_json)

add_executable(myelin_cli main.cpp)
add_executable(myelin::program ALIAS myelin_cli)
set_target_properties(myelin_cli PROPERTIES OUTPUT_NAME myelin EXPORT_NAME program)
target_link_libraries(myelin_cli PRIVATE myelin_cli_commands CLI11::CLI11)
# Parsing options takes no time to run, and long to optimise.
target_compile_options(myelin_cli PRIVATE -O1)
if(TARGET myelin_prove)
  add_dependencies(myelin_cli myelin_prove)
endif()
