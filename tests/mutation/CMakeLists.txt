myelin_test_program(mutation_test SOURCES operators_test.cpp runner_test.cpp
  LIBRARIES myelin_mutation myelin_sim)
myelin_test(mutation.operators LABELS mutation sim COMMAND mutation_test [operators])
myelin_test(mutation.files LABELS mutation COMMAND mutation_test [files])

if(NOT MYELIN_HAS_CUDA)
  myelin_skipped_test(mutation.kernels "built without nvcc" LABELS mutation sim)
  return()
endif()

list(GET CUDAToolkit_INCLUDE_DIRS 0 headers)
target_compile_definitions(mutation_test PRIVATE MYELIN_TOOLKIT_HEADERS="${headers}")
myelin_test(mutation.kernels LABELS mutation sim COMMAND mutation_test [sim])
myelin_test(mutation.command LABELS mutation sim cli
  COMMAND env MYELIN_PROGRAM=$<TARGET_FILE:myelin_cli>
          ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
          ${CMAKE_CURRENT_SOURCE_DIR}/test_mutate.py)
# The cases that verify runs by default reach every line of every kernel. The gate has a step of its
# own for that, and takes up the records that this leaves.
myelin_test(mutation.reach LABELS mutation sim
  COMMAND myelin_cli mutate --cache ${PROJECT_BINARY_DIR}/gate/reach --reach)
