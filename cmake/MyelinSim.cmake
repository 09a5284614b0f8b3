# Runs CUDA programs of your own on myelin's simulator. find_package(myelin) includes this file.
include_guard(GLOBAL)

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
