find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

myelin_layer(cli_commands STATIC bench.cpp check.cpp check_report.cpp command.cpp gate.cpp info.cpp
  mutate.cpp parse_tensor.cpp program.cpp progress_bar.cpp run.cpp sim.cpp sim_log.cpp tensors.cpp
  output_names.cpp ternary.cpp job.cpp topk.cpp topk_results.cpp verify.cpp)
target_link_libraries(myelin_cli_commands
  PUBLIC myelin_verify myelin_formats
  PRIVATE myelin_apps myelin_backends myelin_budget myelin_gate myelin_mutation
          CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_sources(myelin_cli_commands PRIVATE sat.cpp sat_report.cpp)
target_link_libraries(myelin_cli_commands PRIVATE myelin_dimacs)
# Of the simulator, the program needs only the header that says how to talk to its runtime.
target_include_directories(myelin_cli_commands PRIVATE
  $<TARGET_PROPERTY:myelin_sim,INTERFACE_INCLUDE_DIRECTORIES>)
set_property(SOURCE sim.cpp PROPERTY COMPILE_DEFINITIONS
  MYELIN_CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}")
target_sources(myelin_cli_commands PRIVATE bench_child.cpp bench_facts.cpp bench_measure.cpp
  bench_paired.cpp bench_report.cpp bench_worker.cpp)
target_sources(myelin_cli_commands PRIVATE snn.cpp snn_raster.cpp snn_report.cpp snn_run.cpp
  snn_trace.cpp)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" build_flags)
string(REGEX REPLACE "([\\\"])" "\\\\\\1" build_flags "${build_flags}")
set_property(SOURCE bench_facts.cpp PROPERTY COMPILE_DEFINITIONS
  MYELIN_HOST_COMPILER="${CMAKE_CXX_COMPILER_ID}\ ${CMAKE_CXX_COMPILER_VERSION}"
  MYELIN_NVCC="${MYELIN_NVCC_VERSION}" MYELIN_CUDA_TARGET="${MYELIN_GPU_CODE}"
  MYELIN_BUILD_TYPE="$<CONFIG>" "MYELIN_FLAGS=\"${build_flags}\""
  "MYELIN_BUILT_FROM=\"${PROJECT_SOURCE_DIR}\"")

target_sources(myelin_cli_commands PRIVATE check/build.cpp check/harness_call.cpp
  check/isolated_kernel.cpp check/judge.cpp check/loaded_kernel.cpp check/pins.cpp
  check/template.cpp check/worker.cpp)
get_property(float_flags GLOBAL PROPERTY MYELIN_FLOAT_FLAGS)
list(JOIN float_flags " " float_flags)
set_property(SOURCE check/build.cpp PROPERTY COMPILE_DEFINITIONS
  MYELIN_CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}" "MYELIN_FLOAT_FLAGS=\"${float_flags}\""
  "MYELIN_BUILD_NVCC=\"${CMAKE_CUDA_COMPILER}\"")
# `myelin check` looks for its header where an install has it.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  configure_file(${PROJECT_SOURCE_DIR}/include/myelin/kernel.hpp
    ${PROJECT_BINARY_DIR}/include/myelin/kernel.hpp COPYONLY)
endif()

myelin_optimise_lightly(myelin_cli_commands)

# Shared, so that a downstream project needs none of the packages that the commands are made with.
add_library(myelin_tool SHARED tool.cpp)
myelin_publish(myelin_tool tool)
target_link_libraries(myelin_tool PUBLIC myelin_verify PRIVATE myelin_cli_commands)
target_link_options(myelin_tool PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(myelin_tool PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_executable(myelin_cli main.cpp)
add_executable(myelin::program ALIAS myelin_cli)
set_target_properties(myelin_cli PROPERTIES OUTPUT_NAME myelin EXPORT_NAME program)
target_link_libraries(myelin_cli PRIVATE myelin_cli_commands)
foreach(part IN ITEMS myelin_decide myelin_ptxas_log myelin_prove myelin_sim_preload myelin_sim_runtime)
  if(TARGET ${part})
    add_dependencies(myelin_cli ${part})
    add_dependencies(myelin_tool ${part})
  endif()
endforeach()
