set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(snippets ${CMAKE_CURRENT_BINARY_DIR}/snippets)

# While configuring, so that the linters find them before any build.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS blocks.py ${pages})
execute_process(COMMAND ${MYELIN_TEST_PYTHON} -B ${here}/blocks.py ${snippets} COMMAND_ERROR_IS_FATAL ANY)

myelin_test_program(snippets_test SOURCES snippets_test.cpp
  LIBRARIES myelin myelin_network myelin_oracle myelin_spec)
target_include_directories(snippets_test SYSTEM PRIVATE ${snippets})
myelin_test(docs.snippets LABELS docs COMMAND snippets_test)
myelin_test(docs.snippets.webgpu LABELS docs wgsl COMMAND snippets_test [webgpu])
set_property(TEST docs.snippets.webgpu PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=webgpu NODEVICE_SELECT=1)
myelin_test(docs.snippets.data LABELS docs COMMAND snippets_test [data])

if(TARGET myelin_proven)
  myelin_test_program(z3_snippets_test SOURCES z3_snippets_test.cpp
    LIBRARIES myelin_bits myelin_proofs myelin_proven)
  target_include_directories(z3_snippets_test SYSTEM PRIVATE ${snippets} ${PROJECT_SOURCE_DIR}/examples)
  myelin_test(docs.snippets.z3 LABELS docs wgsl COMMAND z3_snippets_test)
  set_property(TEST docs.snippets.z3 PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=webgpu NODEVICE_SELECT=1)
else()
  myelin_skipped_test(docs.snippets.z3 "built without Z3" LABELS docs wgsl)
endif()

set(nvcc "")
if(MYELIN_HAS_CUDA)
  set(nvcc ${CMAKE_CUDA_COMPILER})
endif()
set(environment MYELIN_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_BINARY_DIR}/python
  CUDACXX=${nvcc} "CFLAGS=${CMAKE_CXX_FLAGS}" NODEVICE_SELECT=1)
set(pytest ${MYELIN_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider)
foreach(topic IN ITEMS pages commands programs)
  myelin_test(docs.${topic} LABELS docs COMMAND ${pytest} ${here}/test_${topic}.py)
  set_property(TEST docs.${topic} PROPERTY ENVIRONMENT ${environment})
endforeach()
