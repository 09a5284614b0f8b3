if(NOT MYELIN_HAS_CUDA)
  return()
endif()

# Objects with no CUDA runtime linked yet: each backend module brings its own.
myelin_family_files(families FAMILY/*.cu FAMILY/*.cpp)
myelin_layer(cu OBJECT ${families})
target_link_libraries(myelin_cu PUBLIC myelin_runtime)
target_include_directories(myelin_cu SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(myelin_cu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${MYELIN_CUDA_FLAGS}>")

# `myelin bench` budgets the registers, spills and shared memory that ptxas reports of this compile.
set_property(TARGET myelin_cu PROPERTY CUDA_COMPILER_LAUNCHER
  sh ${PROJECT_SOURCE_DIR}/cmake/keep-ptxas-log.sh ${CMAKE_CUDA_COMPILER_LAUNCHER})
set(ptxas_log ${MYELIN_MODULE_DIRECTORY}/ptxas.log)
set(join_logs ${PROJECT_SOURCE_DIR}/cmake/JoinPtxasLogs.cmake)
add_custom_command(OUTPUT ${ptxas_log} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DOBJECTS=$<TARGET_OBJECTS:myelin_cu>" -DOUTPUT=${ptxas_log}
          -P ${join_logs}
  DEPENDS myelin_cu $<TARGET_OBJECTS:myelin_cu> ${join_logs})
add_custom_target(myelin_ptxas_log ALL DEPENDS ${ptxas_log})
if(MYELIN_INSTALL)
  install(FILES ${ptxas_log} DESTINATION lib/myelin)
endif()
