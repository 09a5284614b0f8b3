target_sources(myelin_apps PRIVATE certify.cpp sharded_solve.cpp z3_process.cpp)

# A helper program, so that myelin starts without Z3.
if(MYELIN_Z3_INCLUDE_DIR AND MYELIN_Z3_LIBRARY)
  add_executable(myelin_decide decide.cpp)
  target_include_directories(myelin_decide SYSTEM PRIVATE ${MYELIN_Z3_INCLUDE_DIR})
  target_link_libraries(myelin_decide PRIVATE ${MYELIN_Z3_LIBRARY})
  set_target_properties(myelin_decide PROPERTIES OUTPUT_NAME decide)
  myelin_private_part(myelin_decide)
endif()
