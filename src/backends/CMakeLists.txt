myelin_layer(backends INTERFACE)
target_link_libraries(myelin_backends INTERFACE myelin_runtime)

myelin_family_files(families cpu/FAMILY/*.cpp)
add_library(myelin_backends_objects OBJECT select.cpp select_webgpu.cpp cpu/device.cpp
  cpu/thread_pool.cpp ${families})
target_link_libraries(myelin_backends_objects PRIVATE myelin_backends)
target_compile_definitions(myelin_backends_objects PRIVATE
  MYELIN_HAS_CUDA=$<BOOL:${MYELIN_HAS_CUDA}> MYELIN_HAS_WEBGPU=$<BOOL:${MYELIN_HAS_WEBGPU}>)

if(MYELIN_HAS_WEBGPU)
  include(webgpu/Module.cmake)
endif()

if(NOT MYELIN_HAS_CUDA)
  return()
endif()

add_library(myelin_cuda_objects OBJECT cuda/chain.cpp cuda/device.cpp cuda/device_scope.cpp
  cuda/measuring.cpp cuda/module.cpp)
target_link_libraries(myelin_cuda_objects PRIVATE myelin_backends myelin_cu)

# Both modules are made of the same objects. Each has its own CUDA runtime and shows one symbol, so
# it shares no state with the host program's runtime or with the other.
function(myelin_backend_module target name)
  add_library(${target} MODULE $<TARGET_OBJECTS:myelin_cuda_objects>)
  target_link_libraries(${target} PRIVATE myelin_backends myelin_cu ${ARGN})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/module.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX)
  myelin_private_part(${target})
endfunction()

myelin_backend_module(myelin_cuda cuda CUDA::cudart_static)
target_sources(myelin_cuda PRIVATE hardware.cpp)

add_library(myelin_sim_backend OBJECT sim/meter.cpp sim/mutator.cpp sim/simulator.cpp)
target_link_libraries(myelin_sim_backend PRIVATE myelin_backends myelin_sim_cudart)
myelin_backend_module(myelin_sim_module sim myelin_sim_backend myelin_sim_cudart)

# sim.so again, but showing the CUDA runtime's entry points too. Users' kernels link it in place of
# libcudart, and the sim backend takes it in place of sim.so once it is in the process.
add_library(myelin_sim_runtime SHARED $<TARGET_OBJECTS:myelin_cuda_objects>)
myelin_publish(myelin_sim_runtime sim_runtime)
target_link_libraries(myelin_sim_runtime PRIVATE
  myelin_backends myelin_cu myelin_sim_backend myelin_sim_cudart myelin_sim_cudart_rest)
target_link_options(myelin_sim_runtime PRIVATE LINKER:-Bsymbolic
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/sim_runtime.map)
set_target_properties(myelin_sim_runtime PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX)
