include(Cases.cmake)
myelin_test(c.cases.cpu LABELS c_abi COMMAND c_cases cpu 20)
myelin_test(c.cases.cuda LABELS c_abi gpu COMMAND c_cases cuda 20)

myelin_test_program(c_test SOURCES boundary_test.cpp handles_test.cpp layout_test.cpp
  LIBRARIES myelin_c myelin myelin_oracle)
myelin_test(c.calls LABELS c_abi COMMAND c_test EACH_BACKEND)

myelin_test(c.symbols LABELS c_abi
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh $<TARGET_FILE:myelin_c>)
