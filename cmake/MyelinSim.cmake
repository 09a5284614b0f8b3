# Runs CUDA code of your own on myelin's simulator. find_package(myelin) includes this file.
include_guard(GLOBAL)

# With these, a kernel rounds and flushes as the oracles' float functions do.
set_property(GLOBAL PROPERTY MYELIN_FLOAT_FLAGS -fmad=false -ftz=true -prec-div=true -prec-sqrt=true)

# myelin_add_kernels(TARGET sim|cuda SOURCES...) builds a shared library of kernels, and of the ops
# that launch them, for one of the two backends.
function(myelin_add_kernels target backend)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "myelin_add_kernels(${target}) needs enable_language(CUDA)")
  elseif(NOT backend MATCHES "^(sim|cuda)$")
    message(FATAL_ERROR "myelin_add_kernels(${target}) builds for sim or cuda, not '${backend}'")
  elseif(NOT TARGET myelin::sim_runtime)
    message(FATAL_ERROR "myelin_add_kernels(${target}) needs a myelin that was built with nvcc")
  endif()
  # CMake learned nvcc's option for C++20 in 3.25.2.
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 PARENT_SCOPE)
  endif()

  add_library(${target} SHARED ${ARGN})
  get_property(float_flags GLOBAL PROPERTY MYELIN_FLOAT_FLAGS)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--no-compress;-lineinfo;${float_flags}>"
    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(${target} PUBLIC myelin::verify)
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_EXTENSIONS OFF)
  if(backend STREQUAL "sim")
    set_target_properties(${target} PROPERTIES
      CUDA_ARCHITECTURES 80-virtual CUDA_RUNTIME_LIBRARY None)
    target_compile_definitions(${target} PRIVATE MYELIN_KERNELS_ON_SIM)
    target_link_libraries(${target} PRIVATE myelin::sim_runtime)
  else()
    # Every card's machine code comes from the PTX that the simulator checks.
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF CUDA_RUNTIME_LIBRARY Static)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=compute_80,code=[compute_80,sm_80,sm_90]>")
  endif()
endfunction()

# myelin_add_sim_executable(TARGET SOURCES...) builds a CUDA program with the flags that the
# simulator needs. It is an ordinary program, and runs on a GPU too.
function(myelin_add_sim_executable target)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "myelin_add_sim_executable(${target}) needs enable_language(CUDA)")
  endif()
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES 80-virtual CUDA_RUNTIME_LIBRARY Shared)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--no-compress;-lineinfo>")
endfunction()

# myelin_add_sim_test(NAME TARGET ARGS...) adds a test that fails if the program does, or if the
# simulator has anything to report.
function(myelin_add_sim_test name target)
  if(NOT TARGET myelin::program)
    message(FATAL_ERROR "myelin_add_sim_test(${name}) needs MYELIN_BUILD_PROGRAM")
  endif()
  # Under FetchContent, the program is built only if something depends on it.
  add_dependencies(${target} myelin::program)
  add_test(NAME ${name} COMMAND myelin::program sim $<TARGET_FILE:${target}> ${ARGN})
endfunction()
