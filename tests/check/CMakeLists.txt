if(NOT MYELIN_HAS_CUDA)
  myelin_skipped_test(check "built without nvcc" LABELS check)
  return()
endif()

set(pytest MYELIN_PROGRAM=$<TARGET_FILE:myelin_cli> MYELIN_NVCC=${CMAKE_CUDA_COMPILER}
  MYELIN_CUDART=$<TARGET_FILE:CUDA::cudart>
  ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

myelin_test(check.refusals LABELS check cli
  COMMAND env MYELIN_TEST_BACKEND=sim ${pytest} ${here}/test_refusals.py)
myelin_test(check.verdicts.sim LABELS check sim
  COMMAND env MYELIN_TEST_BACKEND=sim ${pytest} ${here}/test_verdicts.py ${here}/test_simulator.py)
myelin_test(check.verdicts.cuda LABELS check gpu
  COMMAND env MYELIN_TEST_BACKEND=cuda ${pytest} ${here}/test_verdicts.py)
