myelin_test_program(budget_tests SOURCES measure_test.cpp text_test.cpp verdict_test.cpp
  LIBRARIES myelin_budget myelin_cli_commands)
myelin_test(budget.units LABELS budget COMMAND budget_tests)

find_program(MYELIN_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
set(pytest MYELIN_PROGRAM=$<TARGET_FILE:myelin_cli>
  ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
myelin_test(budget.times LABELS budget cli
  COMMAND env ${pytest} ${here}/test_times.py ${here}/test_paired.py)

if(NOT MYELIN_HAS_CUDA OR NOT 90 IN_LIST MYELIN_CUDA_ARCHITECTURES)
  foreach(name IN ITEMS budget.counts budget.baseline)
    myelin_skipped_test(${name} "this build has no kernels for sm_90" LABELS budget sim)
  endforeach()
  return()
endif()

myelin_test(budget.counts LABELS budget cli sim
  COMMAND env MYELIN_TEST_BACKEND=sim ${pytest} ${here}/test_counts.py)

# CMake runs again when a baseline comes or goes.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${MYELIN_NVCC_VERSION})
file(GLOB baseline CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/budgets/nvcc-${release}.json)
if(baseline)
  myelin_test(budget.baseline LABELS budget sim
    COMMAND myelin_cli bench --backend sim --against ${baseline})
else()
  myelin_skipped_test(budget.baseline "budgets/ has no baseline for nvcc ${release}"
    LABELS budget sim)
endif()
