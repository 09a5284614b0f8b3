myelin_test_program(spiking_test
  SOURCES calls_test.cpp data_test.cpp examples_test.cpp random_test.cpp spec_test.cpp
  LIBRARIES myelin myelin_bits myelin_oracle myelin_props myelin_spec myelin_verify)
foreach(topic IN ITEMS calls data examples)
  myelin_test(spiking.${topic} LABELS spiking EACH_BACKEND
    COMMAND spiking_test -\# [\#${topic}_test])
endforeach()
# Every backend draws the oracle's bits, so one is enough for the statistics.
myelin_test(spiking.random LABELS spiking COMMAND spiking_test -\# [\#random_test])
myelin_test(spec.spiking LABELS spec spiking COMMAND spiking_test -\# [\#spec_test])

if(TARGET myelin_prove)
  myelin_test(proofs.spiking LABELS proofs spiking COMMAND myelin_prove spiking)
else()
  myelin_skipped_test(proofs.spiking "Z3 was not found (Debian: libz3-dev)" LABELS proofs spiking)
endif()

# The program calls the CUDA runtime itself, so each backend needs it linked with its own.
function(spiking_graph_test backend label runtime)
  set(name spiking.graph.${backend})
  if(NOT MYELIN_HAS_CUDA)
    myelin_skipped_test(${name} "built without nvcc" LABELS spiking ${label})
    return()
  endif()
  set(program spiking_graph_${backend}_test)
  myelin_test_program(${program} SOURCES graph_test.cpp
    LIBRARIES myelin myelin_oracle myelin_props ${runtime})
  target_include_directories(${program} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  myelin_test(${name} LABELS spiking ${label} COMMAND ${program})
  set_property(TEST ${name} PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=${backend})
endfunction()
spiking_graph_test(cuda gpu CUDA::cudart_static)
spiking_graph_test(sim sim myelin_sim_runtime)
