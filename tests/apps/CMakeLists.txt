myelin_test_program(apps_tests SOURCES similarity_test.cpp LIBRARIES myelin_apps myelin_oracle)
target_compile_definitions(apps_tests PRIVATE
  MYELIN_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures/formats")

myelin_test(apps.similarity LABELS apps similarity EACH_BACKEND COMMAND apps_tests "[any]")
myelin_test(apps.similarity.memory LABELS apps similarity sim COMMAND apps_tests "[memory]")
set_property(TEST apps.similarity.memory PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=sim)

myelin_test_program(network_tests SOURCES network_test.cpp LIBRARIES myelin_network myelin_oracle)
target_compile_definitions(network_tests PRIVATE MYELIN_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures/snn")
if(TARGET myelin_read_hdf5)
  myelin_test(apps.network LABELS apps spiking EACH_BACKEND COMMAND network_tests)
else()
  myelin_skipped_test(apps.network "built without HDF5" LABELS apps spiking)
endif()
