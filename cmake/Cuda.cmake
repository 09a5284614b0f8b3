# Finds nvcc, and sets MYELIN_HAS_CUDA and MYELIN_CUDA_FLAGS.

set(MYELIN_HAS_CUDA OFF)
if(NOT MYELIN_CUDA)
  return()
endif()

# Architectures are spelled out below: every card's machine code comes from one PTX.
set(CMAKE_CUDA_ARCHITECTURES OFF)
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  if(NOT MYELIN_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "MYELIN_CUDA is ON, but there is no working nvcc. Set CMAKE_CUDA_COMPILER.")
  endif()
  message(STATUS "myelin: no nvcc, so no kernel is built or checked")
  return()
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(MYELIN_HAS_CUDA ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)

set(myelin_gpu_code compute_80)
foreach(architecture IN LISTS MYELIN_CUDA_ARCHITECTURES)
  if(architecture LESS 100 OR CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    string(APPEND myelin_gpu_code ",sm_${architecture}")
  endif()
endforeach()

set(MYELIN_CUDA_FLAGS
  -std=c++20 "--generate-code=arch=compute_80,code=[${myelin_gpu_code}]" --no-compress -lineinfo
  -fmad=false -ftz=true -prec-div=true -prec-sqrt=true --expt-relaxed-constexpr
  -Xcompiler=-Wall,-Wextra,-ffp-contract=off)
if(MYELIN_WERROR)
  list(APPEND MYELIN_CUDA_FLAGS -Werror=all-warnings)
endif()
