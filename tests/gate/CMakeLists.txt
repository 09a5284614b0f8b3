# The gate judges a small project with stand-in tools here, so none of this needs nvcc.
set(pytest env MYELIN_PROGRAM=$<TARGET_FILE:myelin_cli>
  ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider)
foreach(topic IN ITEMS selection verdicts budgets gpu shaders faults)
  myelin_test(gate.${topic} LABELS gate
    COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
endforeach()
myelin_test(gate.faults_apply LABELS gate
  COMMAND ${MYELIN_TEST_PYTHON} -B ${PROJECT_SOURCE_DIR}/faults/run.py --check)
