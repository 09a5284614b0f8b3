myelin_test_program(spiking_test
  SOURCES calls_test.cpp data_test.cpp examples_test.cpp large_test.cpp random_test.cpp
          spec_test.cpp
  LIBRARIES myelin myelin_bits myelin_oracle myelin_props myelin_spec myelin_verify)
foreach(topic IN ITEMS calls data examples)
  myelin_test(spiking.${topic} LABELS spiking EACH_BACKEND
    COMMAND spiking_test -\# [\#${topic}_test])
endforeach()
# Every backend draws the oracle's bits, so one is enough for the statistics.
myelin_test(spiking.random LABELS spiking COMMAND spiking_test -\# [\#random_test])
myelin_test(spec.spiking LABELS spec spiking COMMAND spiking_test -\# [\#spec_test])
myelin_test(spiking.large LABELS spiking gpu COMMAND spiking_test -\# [\#large_test])
set_property(TEST spiking.large PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)

if(TARGET myelin_prove)
  myelin_test(proofs.spiking LABELS proofs spiking COMMAND myelin_prove spiking)
else()
  myelin_skipped_test(proofs.spiking "Z3 was not found (Debian: libz3-dev)" LABELS proofs spiking)
endif()

myelin_graph_tests(spiking)
if(MYELIN_HAS_CUDA AND TARGET myelin_read_hdf5)
  target_link_libraries(spiking_graph_objects PUBLIC myelin_network)
  target_compile_definitions(spiking_graph_objects PRIVATE
    MYELIN_NIR_FIXTURE="${PROJECT_SOURCE_DIR}/fixtures/snn/every_node.nir")
endif()
