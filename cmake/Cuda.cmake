# Finds nvcc, and sets MYELIN_HAS_CUDA, MYELIN_NVCC_VERSION, MYELIN_GPU_CODE and MYELIN_CUDA_FLAGS.

set(MYELIN_HAS_CUDA OFF)
if(NOT MYELIN_CUDA)
  return()
endif()

# Architectures are spelled out below: every card's machine code comes from one PTX.
set(CMAKE_CUDA_ARCHITECTURES OFF)
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE myelin_nvcc_banner)
  if(myelin_nvcc_banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12)
    set(myelin_nvcc_fault "${CMAKE_CUDA_COMPILER} is CUDA ${CMAKE_MATCH_1}, but C++20 needs 12")
  endif()
else()
  set(myelin_nvcc_fault "there is no working nvcc")
  # Look again at the next configure.
  unset(CMAKE_CUDA_COMPILER CACHE)
endif()
if(myelin_nvcc_fault)
  if(NOT MYELIN_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "MYELIN_CUDA is ON, but ${myelin_nvcc_fault}. Set CMAKE_CUDA_COMPILER.")
  endif()
  message(STATUS "myelin: ${myelin_nvcc_fault}, so no kernel is built or checked")
  return()
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(MYELIN_HAS_CUDA ON)
set(MYELIN_NVCC_VERSION ${CMAKE_CUDA_COMPILER_VERSION})
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(MYELIN_CUDA_ROOT ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT} CACHE INTERNAL "For clang-tidy")

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)
# CMake learned nvcc's option for C++20 in 3.25.2.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
endif()

set(MYELIN_GPU_CODE compute_80)
foreach(architecture IN LISTS MYELIN_CUDA_ARCHITECTURES)
  if(architecture LESS 100 OR CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    string(APPEND MYELIN_GPU_CODE ",sm_${architecture}")
  endif()
endforeach()

set(MYELIN_CUDA_FLAGS
  "--generate-code=arch=compute_80,code=[${MYELIN_GPU_CODE}]" --no-compress -lineinfo
  -fmad=false -ftz=true -prec-div=true -prec-sqrt=true --expt-relaxed-constexpr
  -Xcompiler=-Wall,-Wextra,-ffp-contract=off)
if(MYELIN_WERROR)
  list(APPEND MYELIN_CUDA_FLAGS -Werror=all-warnings)
endif()
