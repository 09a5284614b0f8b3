if(NOT TARGET myelin_python)
  myelin_skipped_test(python.package "built without the Python package" LABELS python)
  return()
endif()

set(pytest ${Python_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

function(myelin_python_test name)
  cmake_parse_arguments(arg "" "" "LABELS;ENVIRONMENT;FILES" ${ARGN})
  list(TRANSFORM arg_FILES PREPEND ${here}/)
  myelin_test(python.${name} LABELS python ${arg_LABELS} COMMAND ${pytest} ${arg_FILES})
  set_property(TEST python.${name} PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
    ${arg_ENVIRONMENT})
endfunction()

myelin_python_test(package FILES test_oracle.py test_package.py test_testing.py)
set(calls test_ops.py test_calls.py)
myelin_python_test(numpy.cpu FILES ${calls})
myelin_python_test(numpy.sim LABELS sim ENVIRONMENT MYELIN_TEST_BACKEND=sim FILES ${calls})
myelin_python_test(numpy.cuda LABELS gpu ENVIRONMENT MYELIN_TEST_BACKEND=cuda FILES ${calls})
# `.ci/full models` has PyTorch, and runs these and test_torch.py with it on the CPU.
foreach(arrays IN ITEMS torch cupy)
  myelin_python_test(${arrays}.cuda LABELS gpu FILES ${calls} test_streams.py
    ENVIRONMENT MYELIN_TEST_ARRAYS=${arrays} MYELIN_TEST_BACKEND=cuda)
endforeach()
