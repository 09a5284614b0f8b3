myelin_test_program(primitives_test
  SOURCES calls_test.cpp large_test.cpp recorder_test.cpp spec_test.cpp
  LIBRARIES myelin myelin_oracle myelin_runtime myelin_spec)
myelin_test(primitives.calls LABELS primitives EACH_BACKEND WEBGPU
  COMMAND primitives_test -\# [\#calls_test])
myelin_test(primitives.recorder LABELS primitives runtime EACH_BACKEND WEBGPU
  COMMAND primitives_test -\# [\#recorder_test])
myelin_test(spec.primitives LABELS spec primitives COMMAND primitives_test -\# [\#spec_test])
myelin_test(primitives.large LABELS primitives gpu COMMAND primitives_test -\# [\#large_test])
set_property(TEST primitives.large PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/pipelines pipelines)
foreach(example IN ITEMS resident_pipeline particle_pipeline)
  set_property(TARGET ${example} PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
  myelin_optimise_lightly(${example})
  set(run bash ${CMAKE_CURRENT_SOURCE_DIR}/example.sh $<TARGET_FILE:myelin_cli>
    $<TARGET_FILE:${example}>)
  myelin_test(primitives.${example} LABELS primitives EACH_BACKEND WEBGPU
    COMMAND ${run} SIM_COMMAND ${run} 10000)
endforeach()
