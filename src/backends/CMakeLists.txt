myelin_layer(backends INTERFACE)
target_link_libraries(myelin_backends INTERFACE myelin_runtime)

add_library(myelin_backends_objects OBJECT select.cpp
  cpu/device.cpp cpu/thread_pool.cpp
  cpu/ternary/packing.cpp cpu/ternary/product.cpp cpu/ternary/tile_avx2.cpp
  cpu/ternary/tile_portable.cpp)
target_link_libraries(myelin_backends_objects PRIVATE myelin_backends)
target_compile_definitions(myelin_backends_objects PRIVATE
  MYELIN_HAS_CUDA=$<BOOL:${MYELIN_HAS_CUDA}>)

if(NOT MYELIN_HAS_CUDA)
  return()
endif()

# The module has its own CUDA runtime and shows one symbol, so it shares no state with the host
# program's runtime or with another module.
add_library(myelin_cuda MODULE cuda/device.cpp cuda/module.cpp)
target_link_libraries(myelin_cuda PRIVATE myelin_backends myelin_cu CUDA::cudart_static)
target_link_options(myelin_cuda PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/module.map)
set_target_properties(myelin_cuda PROPERTIES OUTPUT_NAME cuda LINKER_LANGUAGE CXX)
myelin_private_part(myelin_cuda)
