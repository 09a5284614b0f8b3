myelin_test_program(cli_tests SOURCES verify_fault_test.cpp LIBRARIES myelin_cli_commands)
myelin_test(cli.verify_fault LABELS cli COMMAND cli_tests)

# Debian's pytest and NumPy belong to the system's Python, which need not be the first on PATH.
find_program(MYELIN_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
set(pytest env MYELIN_PROGRAM=$<TARGET_FILE:myelin_cli>
  ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

myelin_test(cli.usage LABELS cli
  COMMAND ${pytest} ${here}/test_usage.py ${here}/test_refusals.py ${here}/test_forms.py)
myelin_test(cli.prove LABELS cli COMMAND ${pytest} ${here}/test_prove.py)
myelin_test(cli.ops LABELS cli ${MYELIN_FAMILIES} EACH_BACKEND
  COMMAND ${pytest} ${here}/test_run.py ${here}/test_verify.py ${here}/test_ternary.py)
myelin_test(cli.data LABELS cli ternary EACH_BACKEND COMMAND ${pytest} ${here}/test_data.py)
myelin_test(cli.topk_files LABELS cli
  COMMAND ${pytest} ${here}/test_topk_inputs.py ${here}/test_topk_outputs.py)
myelin_test(cli.topk LABELS cli similarity EACH_BACKEND WEBGPU COMMAND ${pytest} ${here}/test_topk.py)
myelin_test(cli.topk_data LABELS cli similarity EACH_BACKEND WEBGPU
  COMMAND ${pytest} ${here}/test_topk_data.py)

if(TARGET myelin_read_hdf5)
  myelin_test(cli.snn_files LABELS cli
    COMMAND ${pytest} ${here}/test_snn_models.py ${here}/test_snn_usage.py)
  myelin_test(cli.snn LABELS cli spiking EACH_BACKEND COMMAND ${pytest} ${here}/test_snn.py)
  myelin_test(cli.snn_data LABELS cli spiking EACH_BACKEND COMMAND ${pytest} ${here}/test_snn_data.py
    SIM_COMMAND ${pytest} ${here}/test_snn_data.py -k "not test_nmnist")
else()
  myelin_skipped_test(cli.snn "built without HDF5" LABELS cli spiking)
endif()

myelin_test(cli.sat LABELS cli sat EACH_BACKEND COMMAND ${pytest} ${here}/test_sat.py)
if(TARGET myelin_mpi AND MPIEXEC_EXECUTABLE)
  myelin_test(cli.ranks LABELS cli sat similarity
    COMMAND env MYELIN_MPIRUN=${MPIEXEC_EXECUTABLE} ${pytest} ${here}/test_ranks.py)
else()
  myelin_skipped_test(cli.ranks "built without MPI" LABELS cli sat similarity)
endif()
myelin_test(cli.sat_inputs LABELS cli sat COMMAND ${pytest} ${here}/test_sat_inputs.py)
myelin_test(cli.sat_certify LABELS cli sat COMMAND ${pytest} ${here}/test_sat_certify.py)
# Thousands of walkers would take the simulator hours.
myelin_test(cli.sat_data LABELS cli sat EACH_BACKEND
  COMMAND ${pytest} ${here}/test_sat_data.py -k "not z3"
  SIM_COMMAND ${pytest} ${here}/test_sat_data.py -k few_walkers)
myelin_test(cli.sat_data_z3 LABELS cli sat COMMAND ${pytest} ${here}/test_sat_data.py -k z3)
