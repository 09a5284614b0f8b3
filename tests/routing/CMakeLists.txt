myelin_test_program(routing_test SOURCES calls_test.cpp large_test.cpp spec_test.cpp
  LIBRARIES myelin myelin_backends myelin_oracle myelin_spec)
myelin_test(routing.calls LABELS routing EACH_BACKEND COMMAND routing_test -\# [\#calls_test])
myelin_test(spec.routing LABELS spec routing COMMAND routing_test -\# [\#spec_test])
myelin_test(routing.large LABELS routing gpu COMMAND routing_test -\# [\#large_test])
set_property(TEST routing.large PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)

# It takes two minutes, so no test runs it. docs/numerics.md says when to.
add_executable(elementary_sweep elementary_sweep.cpp)
target_link_libraries(elementary_sweep PRIVATE myelin_backends myelin_oracle)
set_property(TARGET elementary_sweep PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)

if(NOT MYELIN_HAS_CUDA)
  myelin_skipped_test(routing.last_block "built without nvcc" LABELS routing sim)
  return()
endif()
myelin_add_sim_executable(routing_last_block last_block.cu)
get_property(float_flags GLOBAL PROPERTY MYELIN_FLOAT_FLAGS)
target_compile_options(routing_last_block PRIVATE ${float_flags} --expt-relaxed-constexpr)
target_include_directories(routing_last_block PRIVATE
  $<TARGET_PROPERTY:myelin_cu,INTERFACE_INCLUDE_DIRECTORIES>)
set_property(TARGET routing_last_block PROPERTY
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
myelin_add_sim_test(routing.last_block routing_last_block)
set_property(TEST routing.last_block PROPERTY LABELS routing sim)
