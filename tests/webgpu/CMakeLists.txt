# This needs no adapter.
myelin_test_program(webgpu_host_test SOURCES choice_test.cpp interface_test.cpp
  LIBRARIES myelin myelin_backends myelin_mutation)
target_include_directories(webgpu_host_test PRIVATE
  $<TARGET_PROPERTY:myelin_ops,INTERFACE_INCLUDE_DIRECTORIES>)
myelin_test(webgpu.host LABELS runtime COMMAND webgpu_host_test)

function(myelin_webgpu_test name)
  cmake_parse_arguments(arg "" "" "LABELS;COMMAND;ENVIRONMENT" ${ARGN})
  myelin_test(webgpu.${name} LABELS wgsl ${arg_LABELS} COMMAND ${arg_COMMAND})
  set_property(TEST webgpu.${name} PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=webgpu
    MYELIN_PROGRAM=$<TARGET_FILE:myelin_cli> NODEVICE_SELECT=1 ${arg_ENVIRONMENT})
endfunction()

if(NOT MYELIN_HAS_WEBGPU)
  myelin_skipped_test(webgpu.device "built without wgpu-native" LABELS wgsl)
  return()
endif()

myelin_test_program(webgpu_test
  SOURCES device_test.cpp floats_test.cpp kernel_test.cpp native_test.cpp
  LIBRARIES myelin myelin_runtime myelin_spec myelin_verify myelin_wgpu Threads::Threads)
foreach(topic IN ITEMS device floats kernel native)
  myelin_webgpu_test(${topic} COMMAND webgpu_test -\# [\#${topic}_test]~[.])
endforeach()

add_library(losing_driver MODULE losing_driver.cpp)
target_link_libraries(losing_driver PRIVATE ${CMAKE_DL_LIBS})
set_property(TARGET losing_driver PROPERTY LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(manifest ${CMAKE_CURRENT_BINARY_DIR}/losing_driver.json)
file(GENERATE OUTPUT ${manifest} CONTENT [[{"file_format_version": "1.0.0",
 "ICD": {"library_path": "./$<TARGET_FILE_NAME:losing_driver>", "api_version": "1.3.0"}}]])
myelin_webgpu_test(lost_driver COMMAND webgpu_test [losing] ENVIRONMENT VK_ICD_FILENAMES=${manifest})

# lavapipe's subgroups have a lane for each 32 bits of its vectors, and usually 8.
myelin_webgpu_test(narrow_subgroups LABELS primitives ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=128
  COMMAND webgpu_test [subgroups])

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  myelin_skipped_test(webgpu.teardown "LeakSanitizer and ThreadSanitizer exclude each other" LABELS wgsl)
else()
  myelin_test_program(teardown_test SOURCES teardown_test.cpp LIBRARIES myelin Threads::Threads)
  # AddressSanitizer's runtime has it. gcc's own liblsan recurses without end under glibc 2.39.
  target_link_options(teardown_test PRIVATE -fsanitize=address)
  myelin_webgpu_test(teardown COMMAND teardown_test)
endif()

if(TARGET myelin_proven)
  myelin_test_program(proven_test SOURCES proven_test.cpp LIBRARIES myelin_proven)
  myelin_webgpu_test(proven COMMAND proven_test)
else()
  myelin_skipped_test(webgpu.proven "built without Z3" LABELS wgsl)
endif()

myelin_webgpu_test(commands COMMAND ${MYELIN_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
  ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/wgsl examples)
foreach(example IN ITEMS add_one saxpy geometric_product verified_saxpy)
  if(TARGET ${example})
    set_property(TARGET ${example} PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
    myelin_optimise_lightly(${example})
    myelin_webgpu_test(${example} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/example.sh
      $<TARGET_FILE:${example}>)
  endif()
endforeach()
