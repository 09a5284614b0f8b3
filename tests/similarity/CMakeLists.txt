myelin_test_program(similarity_test
  SOURCES calls_test.cpp large_test.cpp spec_test.cpp worst_cases_test.cpp
  LIBRARIES myelin myelin_oracle myelin_props myelin_runtime myelin_spec)
foreach(topic IN ITEMS calls worst_cases)
  myelin_test(similarity.${topic} LABELS similarity EACH_BACKEND
    COMMAND similarity_test -\# [\#${topic}_test])
endforeach()
myelin_test(spec.similarity LABELS spec similarity COMMAND similarity_test -\# [\#spec_test])
myelin_test(similarity.large LABELS similarity gpu COMMAND similarity_test -\# [\#large_test])
set_property(TEST similarity.large PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)

# The program calls the CUDA runtime itself, so each backend needs it linked with its own.
function(similarity_graph_test backend label runtime)
  set(name similarity.graph.${backend})
  if(NOT MYELIN_HAS_CUDA)
    myelin_skipped_test(${name} "built without nvcc" LABELS similarity ${label})
    return()
  endif()
  set(program similarity_graph_${backend}_test)
  myelin_test_program(${program} SOURCES graph_test.cpp
    LIBRARIES myelin myelin_oracle myelin_props ${runtime})
  target_include_directories(${program} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  myelin_test(${name} LABELS similarity ${label} COMMAND ${program})
  set_property(TEST ${name} PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=${backend})
endfunction()
similarity_graph_test(cuda gpu CUDA::cudart_static)
similarity_graph_test(sim sim myelin_sim_runtime)
