if(NOT MYELIN_HAS_CUDA)
  myelin_skipped_test(sim.backend "built without nvcc" LABELS sim)
  return()
endif()

myelin_test_program(sim_backend_test SOURCES backend_test.cpp modules_test.cpp
  LIBRARIES myelin_verify myelin_runtime CUDA::cudart)
# The gate runs a test with the label of a family whenever that family changes.
myelin_test(sim.backend.kernels LABELS sim ${MYELIN_FAMILIES} COMMAND sim_backend_test [kernels])
foreach(tag IN ITEMS reports sim_first cuda_first)
  myelin_test(sim.backend.${tag} LABELS sim COMMAND sim_backend_test [${tag}])
endforeach()

# A stream means something to one simulator only, so the program that makes it and the module must
# share theirs. This copy of the library finds a sim.so beside it, which uses the program's.
set(folder ${PROJECT_BINARY_DIR}/testbin/one_runtime)
add_library(sim_graph_module MODULE $<TARGET_OBJECTS:myelin_cuda_objects> $<TARGET_OBJECTS:myelin_cu>)
set_target_properties(sim_graph_module PROPERTIES PREFIX "" OUTPUT_NAME sim LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${folder}/myelin)
myelin_test_program(sim_graph_test
  SOURCES ${PROJECT_SOURCE_DIR}/tests/runtime/graph_test.cpp
  LIBRARIES myelin_ops myelin_backends_objects myelin_runtime_objects myelin_oracle
            myelin_sim_backend myelin_sim_cudart ${CMAKE_DL_LIBS})
set_target_properties(sim_graph_test PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${folder})
add_dependencies(sim_graph_test sim_graph_module)
myelin_test(runtime.graph.sim LABELS runtime sim ternary COMMAND sim_graph_test)
set_property(TEST runtime.graph.sim PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=sim)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
myelin_add_sim_executable(sim_calls calls.cu)
myelin_add_sim_test(sim.cmake_function sim_calls graph)
set_property(TEST sim.cmake_function PROPERTY LABELS sim)
myelin_add_sim_executable(sim_calls_per_thread calls.cu)
target_compile_options(sim_calls_per_thread PRIVATE --default-stream=per-thread)

myelin_add_sim_executable(sim_static smallest.cu)
set_property(TARGET sim_static PROPERTY CUDA_RUNTIME_LIBRARY Static)
myelin_add_sim_executable(sim_no_ptx smallest.cu)
set_property(TARGET sim_no_ptx PROPERTY CUDA_ARCHITECTURES 80-real)
myelin_add_sim_executable(sim_compressed smallest.cu)
set_property(TARGET sim_compressed PROPERTY COMPILE_OPTIONS -Xfatbin=-compress-all)

myelin_test(sim.command LABELS sim cli
  COMMAND env MYELIN_PROGRAM=$<TARGET_FILE:myelin_cli> SIM_PROGRAMS=$<TARGET_FILE_DIR:sim_calls>
          ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
          ${CMAKE_CURRENT_SOURCE_DIR}/test_sim.py)
