myelin_test_program(verify_test SOURCES planted_test.cpp replay_test.cpp
  LIBRARIES myelin_verify myelin_runtime)
target_compile_definitions(verify_test PRIVATE MYELIN_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")
myelin_test(verify.harness LABELS verify ternary COMMAND verify_test)

set(verify bash ${CMAKE_CURRENT_SOURCE_DIR}/on_backend.sh $<TARGET_FILE:myelin_cli>)
foreach(family IN LISTS MYELIN_FAMILIES)
  set(webgpu WEBGPU)
  if(family STREQUAL "sat")
    set(webgpu)
  endif()
  myelin_test(verify.${family} LABELS verify ${family} EACH_BACKEND ${webgpu}
    COMMAND ${verify} ${family} --cases 1000 SIM_COMMAND ${verify} ${family} --cases 200)
endforeach()
# The folder is read when the test runs, so a new fixture needs no edit and no configure.
myelin_test(verify.fixtures LABELS verify ${MYELIN_FAMILIES} EACH_BACKEND WEBGPU
  COMMAND ${verify} --replay ${PROJECT_SOURCE_DIR}/fixtures)
