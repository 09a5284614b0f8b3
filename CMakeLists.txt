cmake_minimum_required(VERSION 3.22)
project(myelin VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "GPU kernels that come with their evidence")

set(MYELIN_CUDA AUTO CACHE STRING "Build the CUDA kernels: ON, OFF, or AUTO (where nvcc is found)")
set(MYELIN_CUDA_ARCHITECTURES "80;90;100;120" CACHE STRING "Cards to make machine code for")
set(MYELIN_WEBGPU AUTO CACHE STRING "Build the webgpu backend: ON, OFF, or AUTO (where it is found)")
set(MYELIN_WGPU_ROOT "" CACHE PATH "The folder that has wgpu-native in include and lib")
option(MYELIN_BUILD_PROGRAM "Build the myelin program" ${PROJECT_IS_TOP_LEVEL})
option(MYELIN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MYELIN_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(MYELIN_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(MYELIN_PRECOMPILE "Precompile the standard headers" ${PROJECT_IS_TOP_LEVEL})
option(MYELIN_WERROR "Treat compiler warnings as errors" OFF)

set(MYELIN_FAMILIES ternary similarity routing spiking sat primitives transformer)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Settings)
include(Layers)
include(Cuda)
include(WebGpu)
include(MyelinSim)

# Debian's Z3 has no CMake package.
find_path(MYELIN_Z3_INCLUDE_DIR z3++.h PATH_SUFFIXES z3)
find_library(MYELIN_Z3_LIBRARY z3)

function(myelin_add_folders)
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${folder} ${MYELIN_ON_DEMAND})
  endforeach()
endfunction()

myelin_add_folders(oracle spec src/bits src/runtime src/sim cu src/backends src/ops src/verify
                   src/proven src/c)
if(MYELIN_BUILD_PROGRAM OR MYELIN_BUILD_TESTS)
  myelin_add_folders(src/formats src/apps src/budget src/mutation src/gate spec/proofs src/cli)
endif()
if(MYELIN_BUILD_TESTS)
  include(Testing)
  include(SkipReasons)
  myelin_add_folders(tests/support tests/oracle tests/spec tests/runtime tests/formats tests/verify
                     tests/diagnostics tests/cli tests/setup props fuzz
                     tests/sim/front tests/sim/machine tests/sim/checks tests/sim/programs
                     tests/sim/backend tests/sim/hardware tests/budget tests/mutation tests/gate
                     tests/check tests/apps tests/webgpu tests/c)
  list(TRANSFORM MYELIN_FAMILIES PREPEND tests/ OUTPUT_VARIABLE myelin_family_tests)
  myelin_add_folders(${myelin_family_tests})
endif()
if(MYELIN_BUILD_BENCHMARKS)
  myelin_add_folders(bench)
endif()
if(MYELIN_PRECOMPILE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  include(Precompile)
endif()
if(MYELIN_INSTALL)
  include(Install)
  if(PROJECT_IS_TOP_LEVEL)
    include(Package)
  endif()
endif()
