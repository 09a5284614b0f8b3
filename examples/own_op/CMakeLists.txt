# A project with an op of its own, which an installed myelin checks. Copy this folder anywhere, then:
#   cmake -B build -DCMAKE_PREFIX_PATH=INSTALL -DCMAKE_CXX_COMPILER=clang++
#   cmake --build build && ctest --test-dir build
# Only the fuzzer needs Clang.
cmake_minimum_required(VERSION 3.22)
project(own_op LANGUAGES CXX CUDA)

set(BACKEND sim CACHE STRING "Where the kernels run: sim or cuda")
find_package(myelin 0.1 REQUIRED COMPONENTS tool)

myelin_add_kernels(row_sum ${BACKEND} row_sum.cu row_sum_op.cpp)

add_executable(ops ops.cpp)
target_link_libraries(ops PRIVATE row_sum myelin::tool)

enable_testing()
add_test(NAME verify COMMAND ops verify --backend ${BACKEND})
if(NOT BACKEND STREQUAL "sim")
  return()
endif()

add_test(NAME mutate COMMAND ops mutate)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(fuzz_row_sum fuzz.cpp)
  target_link_libraries(fuzz_row_sum PRIVATE row_sum)
  target_compile_options(fuzz_row_sum PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_row_sum PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzz COMMAND fuzz_row_sum -seed=1 -runs=200)
else()
  message(STATUS "The fuzzer is not built, since the C++ compiler is not Clang")
endif()
