set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
set(fixture ${PROJECT_SOURCE_DIR}/fixtures/sim/hardware.txt)

add_library(sim_probes STATIC memory_probes.cpp probes.cpp values.cpp)
target_link_libraries(sim_probes PUBLIC myelin_sim)
add_executable(sim_compare compare.cpp)
target_link_libraries(sim_compare PRIVATE sim_probes)
myelin_test(sim.hardware.results LABELS sim COMMAND sim_compare ${fixture})

if(NOT MYELIN_HAS_CUDA)
  myelin_skipped_test(sim.hardware.coverage "built without nvcc" LABELS sim)
  return()
endif()
myelin_test(sim.hardware.coverage LABELS sim
  COMMAND sim_compare --covers $<TARGET_FILE:myelin_cuda> ${fixture})

# The runtime has had cudaLibraryLoadData since 12.8.
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  add_executable(sim_record record.cpp)
  target_link_libraries(sim_record PRIVATE sim_probes CUDA::cudart_static)
endif()
