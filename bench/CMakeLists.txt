# One program for each peer, so that neither needs the other's library to start.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "myelin: no Google Benchmark, so no benchmark is built")
  return()
endif()

myelin_layer(bench OBJECT rows.cpp ternary/problem.cpp)
target_link_libraries(myelin_bench PUBLIC myelin myelin_oracle benchmark::benchmark)

add_executable(myelin_bench_calls python/calls.cpp)
target_link_libraries(myelin_bench_calls PRIVATE myelin_bench)

find_library(MYELIN_OPENBLAS openblas)
find_path(MYELIN_OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas openblas-pthread)
if(MYELIN_OPENBLAS AND MYELIN_OPENBLAS_INCLUDE)
  add_executable(myelin_bench_cpu ternary/cpu_rows.cpp)
  target_include_directories(myelin_bench_cpu SYSTEM PRIVATE ${MYELIN_OPENBLAS_INCLUDE})
  target_link_libraries(myelin_bench_cpu PRIVATE myelin_bench ${MYELIN_OPENBLAS})
else()
  message(STATUS "myelin: no OpenBLAS, so the CPU benchmarks are not built")
endif()

if(MYELIN_HAS_CUDA)
  find_path(MYELIN_CUBLAS_INCLUDE cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
endif()
if(MYELIN_HAS_CUDA AND MYELIN_CUBLAS_INCLUDE AND TARGET CUDA::cublas AND TARGET myelin_dimacs)
  add_executable(myelin_bench_gpu gpu.cpp ternary/packing_rows.cpp ternary/peers.cpp
    ternary/product_rows.cpp similarity/gpu_rows.cpp routing/gpu_rows.cpp spiking/gpu_rows.cpp
    sat/gpu_rows.cpp primitives/gpu_rows.cpp primitives/peers.cu transformer/gpu_rows.cpp)
  # CUB picks its tuning by the PTX that it is built from, so it gets Hopper's own.
  set_property(SOURCE primitives/peers.cu PROPERTY COMPILE_OPTIONS -arch=sm_90)
  set_property(TARGET myelin_bench_gpu PROPERTY LINKER_LANGUAGE CXX)
  target_link_libraries(myelin_bench_gpu PRIVATE myelin_bench myelin_dimacs myelin_runtime
    CUDA::cublas CUDA::cublasLt CUDA::cudart_static)
  if(TARGET myelin_network)
    target_sources(myelin_bench_gpu PRIVATE spiking/network_rows.cpp)
    target_link_libraries(myelin_bench_gpu PRIVATE myelin_network myelin_formats)
  endif()
else()
  message(STATUS "myelin: no cuBLAS or no program, so the GPU benchmarks are not built")
endif()

if(MYELIN_HAS_WEBGPU)
  add_executable(myelin_bench_webgpu webgpu/dispatch_rows.cpp webgpu/op_rows.cpp)
  target_link_libraries(myelin_bench_webgpu PRIVATE myelin_bench myelin_runtime)
  myelin_optimise_lightly(myelin_bench_webgpu)
endif()

if(MYELIN_HAS_CUDA)
  add_library(myelin_bench_workloads OBJECT sim/workloads.cu)
  set_target_properties(myelin_bench_workloads PROPERTIES
    CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 80-virtual)
  target_compile_options(myelin_bench_workloads PRIVATE -lineinfo)
  add_executable(myelin_bench_sim sim/rows.cpp)
  target_compile_definitions(myelin_bench_sim PRIVATE
    MYELIN_WORKLOADS_PTX="$<TARGET_OBJECTS:myelin_bench_workloads>")
  target_link_libraries(myelin_bench_sim PRIVATE myelin_bench myelin_sim)
  add_dependencies(myelin_bench_sim myelin_bench_workloads)
endif()
