enable_testing()

# A test that cannot run prints "SKIPPED: reason" and exits with this code.
set(MYELIN_SKIP_CODE 77)
set(MYELIN_TEST_BACKENDS cpu cuda sim)

# myelin_test(NAME LABELS label... COMMAND word... [EACH_BACKEND [SIM_COMMAND word...] [WEBGPU]])
#
# With EACH_BACKEND there is one test per backend, NAME.BACKEND, with MYELIN_TEST_BACKEND set.
# webgpu lacks some ops, so it is among them only with WEBGPU. SIM_COMMAND is for that and the
# simulator, where COMMAND would take too long.
function(myelin_test name)
  cmake_parse_arguments(arg "EACH_BACKEND;WEBGPU" "" "LABELS;COMMAND;SIM_COMMAND" ${ARGN})
  if(NOT arg_EACH_BACKEND)
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
    set_tests_properties(${name} PROPERTIES
      LABELS "${arg_LABELS}" SKIP_RETURN_CODE ${MYELIN_SKIP_CODE} TIMEOUT 900)
    return()
  endif()
  set(backends ${MYELIN_TEST_BACKENDS})
  if(arg_WEBGPU)
    list(APPEND backends webgpu)
  endif()
  foreach(backend IN LISTS backends)
    set(labels ${arg_LABELS})
    set(command ${arg_COMMAND})
    if(backend STREQUAL "cuda")
      list(APPEND labels gpu)
    elseif(NOT backend STREQUAL "cpu")
      # `ctest -L gpu` would match the label webgpu.
      string(REPLACE webgpu wgsl label ${backend})
      list(APPEND labels ${label})
      if(arg_SIM_COMMAND)
        set(command ${arg_SIM_COMMAND})
      endif()
    endif()
    myelin_test(${name}.${backend} LABELS ${labels} COMMAND ${command})
    set_property(TEST ${name}.${backend} APPEND PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=${backend})
  endforeach()
endfunction()

# myelin_test_program(TARGET SOURCES file... LIBRARIES target...) builds a Catch2 program.
function(myelin_test_program target)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE myelin_support ${arg_LIBRARIES})
  # Catch2's macros take far longer to optimise than to run.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
endfunction()

# myelin_skipped_test(NAME REASON LABELS label...) stands in for a test that this build cannot have.
function(myelin_skipped_test name reason)
  myelin_test(${name} ${ARGN} COMMAND sh -c "echo 'SKIPPED: ${reason}' && exit ${MYELIN_SKIP_CODE}")
endfunction()

# myelin_graph_tests(FAMILY) runs the folder's graph_test.cpp on cuda and on sim. It calls the CUDA
# runtime itself, so it is linked once with each backend's own.
function(myelin_graph_tests family)
  if(NOT MYELIN_HAS_CUDA)
    myelin_skipped_test(${family}.graph.cuda "built without nvcc" LABELS ${family} gpu)
    myelin_skipped_test(${family}.graph.sim "built without nvcc" LABELS ${family} sim)
    return()
  endif()
  set(objects ${family}_graph_objects)
  add_library(${objects} OBJECT graph_test.cpp)
  target_link_libraries(${objects} PUBLIC myelin myelin_oracle myelin_props myelin_support)
  target_include_directories(${objects} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(${objects} PRIVATE -O0)
  set(backends cuda sim)
  set(labels gpu sim)
  set(runtimes CUDA::cudart_static myelin_sim_runtime)
  foreach(backend label runtime IN ZIP_LISTS backends labels runtimes)
    set(program ${family}_graph_${backend}_test)
    myelin_test_program(${program} LIBRARIES ${objects} ${runtime})
    myelin_test(${family}.graph.${backend} LABELS ${family} ${label} COMMAND ${program})
    set_property(TEST ${family}.graph.${backend} PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=${backend})
  endforeach()
endfunction()
