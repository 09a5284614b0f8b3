if(NOT MYELIN_HAS_CUDA)
  return()
endif()

# The CUDA runtime's entry points, on the simulator. Whoever links them defines cudart::runtime().
add_library(myelin_sim_cudart OBJECT api_device.cpp api_objects.cpp api_on_stream.cpp errors.cpp
  graph.cpp launch.cpp registry.cpp runtime.cpp streams.cpp timeline.cpp transfer.cpp)
target_link_libraries(myelin_sim_cudart PUBLIC myelin_sim Threads::Threads)
target_include_directories(myelin_sim_cudart SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

# Writes a definition of each entry point in the headers, so that any program loads.
function(myelin_write_unsupported_calls output)
  foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
    file(GLOB headers ${folder}/cuda_runtime_api.h ${folder}/cuda_*_interop.h)
    foreach(header IN LISTS headers)
      file(READ ${header} part)
      string(APPEND text "${part}")
    endforeach()
  endforeach()
  set(name "cuda[A-Z][A-Za-z0-9_]*")
  string(REGEX MATCHALL "CUDARTAPI +${name}|${name}_v[0-9]" plain "${text}")
  list(TRANSFORM plain REPLACE "CUDARTAPI +" "")
  string(REGEX MATCHALL "_PT(SZ|DS)\\(${name}" per_thread "${text}")
  list(TRANSFORM per_thread REPLACE "_PTSZ\\((.*)" "\\1_ptsz")
  list(TRANSFORM per_thread REPLACE "_PTDS\\((.*)" "\\1_ptds")
  set(symbols ${plain} ${per_thread} __cudaGetProcAddress __cudaRegisterHostVar
      __cudaRegisterUnifiedTable)
  list(REMOVE_DUPLICATES symbols)
  foreach(symbol IN LISTS symbols)
    string(REGEX REPLACE "_(v[0-9]|pt).*" "" call ${symbol})
    string(APPEND entries "MYELIN_ENTRY(${symbol}, ${call})\n")
  endforeach()
  configure_file(unsupported.cpp.in ${output} @ONLY)
endfunction()

# The entry points that our own kernels' launch code never calls, and other code may.
myelin_write_unsupported_calls(unsupported.cpp)
add_library(myelin_sim_cudart_rest OBJECT api_on_stream.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/unsupported.cpp)
target_compile_definitions(myelin_sim_cudart_rest PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_link_libraries(myelin_sim_cudart_rest PRIVATE myelin_sim_cudart)

# What `myelin sim` preloads. It has libcudart's soname, so the loader looks for no other.
set(soname libcudart.so.${CUDAToolkit_VERSION_MAJOR})
configure_file(exports.map.in exports.map @ONLY)
add_library(myelin_sim_preload MODULE program.cpp)
target_link_libraries(myelin_sim_preload PRIVATE myelin_sim_cudart myelin_sim_cudart_rest)
target_link_options(myelin_sim_preload PRIVATE LINKER:-soname,${soname} LINKER:-Bsymbolic
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set_target_properties(myelin_sim_preload PROPERTIES OUTPUT_NAME myelin_cudart)
myelin_private_part(myelin_sim_preload)
