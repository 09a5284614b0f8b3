myelin_test_program(runtime_test SOURCES selection_test.cpp context_test.cpp
  LIBRARIES myelin myelin_oracle myelin_backends Threads::Threads)
myelin_test(runtime.selection LABELS runtime COMMAND runtime_test -\# [\#selection_test])
myelin_test(runtime.context LABELS runtime EACH_BACKEND WEBGPU COMMAND runtime_test -\# [\#context_test])

if(NOT MYELIN_HAS_CUDA)
  myelin_skipped_test(runtime.graph "built without nvcc" LABELS runtime gpu ternary)
  myelin_skipped_test(runtime.module "built without nvcc" LABELS runtime)
else()
  myelin_test_program(graph_test SOURCES graph_test.cpp
    LIBRARIES myelin myelin_oracle CUDA::cudart_static)
  myelin_test(runtime.graph LABELS runtime gpu ternary COMMAND graph_test)
  set_property(TEST runtime.graph PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=cuda)
  myelin_test(runtime.module LABELS runtime
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/module_contents.sh $<TARGET_FILE:myelin_cuda>)
endif()

if(MYELIN_HAS_CUDA AND MYELIN_NVTX_INCLUDE)
  add_library(nvtx_recorder MODULE nvtx_recorder.cpp)
  target_include_directories(nvtx_recorder SYSTEM PRIVATE ${MYELIN_NVTX_INCLUDE})
  myelin_test(runtime.nvtx LABELS runtime COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/nvtx_ranges.sh
    $<TARGET_FILE:myelin_cli> $<TARGET_FILE:nvtx_recorder>)
else()
  myelin_skipped_test(runtime.nvtx "built without the NVTX headers" LABELS runtime)
endif()
