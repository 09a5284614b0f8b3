# Read by CTest, with `lister`, `command` and `skip_code` set.
execute_process(COMMAND ${lister} OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
string(REGEX MATCHALL "[^\n]+" lines "${listing}")
if(failed OR NOT lines)
  add_test(fuzz.op sh -c "echo \"$0 lists no op: build myelin_fuzzers\" && exit 1" ${lister})
  set_tests_properties(fuzz.op PROPERTIES LABELS fuzz)
  return()
endif()

foreach(line IN LISTS lines)
  string(REGEX MATCH "^([^ ]+) (.*)" matched "${line}")
  set(op ${CMAKE_MATCH_1})
  set(family ${CMAKE_MATCH_2})
  string(REPLACE ";op.OP;" ";op.${op};" own_command "${command}")
  add_test(fuzz.op.${op} ${own_command})
  set_tests_properties(fuzz.op.${op} PROPERTIES
    LABELS "fuzz;${family}" SKIP_RETURN_CODE ${skip_code} TIMEOUT 900)
endforeach()
