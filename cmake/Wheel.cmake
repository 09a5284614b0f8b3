# A build by pip finds or installs its tools as the scripts do. It comes before project(), since
# the compiler may be among them.
execute_process(COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/scripts/prepare-wheel
  OUTPUT_VARIABLE myelin_tools COMMAND_ERROR_IS_FATAL ANY)
list(GET myelin_tools 0 myelin_nvcc)
list(GET myelin_tools 1 myelin_wgpu_root)
if(myelin_nvcc)
  set(CMAKE_CUDA_COMPILER ${myelin_nvcc} CACHE FILEPATH "")
endif()
set(MYELIN_WGPU_ROOT "${myelin_wgpu_root}" CACHE PATH "")
