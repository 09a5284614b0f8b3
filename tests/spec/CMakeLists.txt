myelin_test_program(spec_tests SOURCES outlier_test.cpp packing_test.cpp product_test.cpp
  LIBRARIES myelin_spec myelin_oracle myelin_reference)
myelin_test(spec.ternary LABELS spec ternary COMMAND spec_tests)

if(NOT TARGET myelin_prove)
  myelin_test(proofs.ternary LABELS proofs ternary COMMAND sh -c
    "echo 'SKIPPED: Z3 was not found (Debian: libz3-dev)' && exit ${MYELIN_SKIP_CODE}")
  return()
endif()
myelin_test(proofs.ternary LABELS proofs ternary COMMAND myelin_prove ternary)
myelin_test(proofs.usage LABELS proofs
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/prove_usage.sh $<TARGET_FILE:myelin_prove>)
myelin_test_program(prover_tests SOURCES prover_test.cpp LIBRARIES myelin_proofs)
myelin_test(proofs.prover LABELS proofs COMMAND prover_tests)
