# The headers alone are what a backend module sees of the runtime.
myelin_layer(runtime INTERFACE)
target_link_libraries(myelin_runtime INTERFACE myelin_bits)
target_compile_definitions(myelin_runtime INTERFACE MYELIN_VERSION="${PROJECT_VERSION}")

add_library(myelin_runtime_objects OBJECT
  capabilities.cpp context.cpp errors.cpp parts.cpp recorder.cpp sanitize.cpp stream.cpp
  trace.cpp)
target_link_libraries(myelin_runtime_objects PRIVATE myelin_runtime)

if(MYELIN_HAS_CUDA)
  find_path(MYELIN_NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(MYELIN_HAS_CUDA AND MYELIN_NVTX_INCLUDE)
  target_include_directories(myelin_runtime_objects SYSTEM PRIVATE ${MYELIN_NVTX_INCLUDE})
  target_compile_definitions(myelin_runtime_objects PRIVATE MYELIN_HAS_NVTX)
endif()
