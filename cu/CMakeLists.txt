if(NOT MYELIN_HAS_CUDA)
  return()
endif()

# Objects with no CUDA runtime linked yet: each backend module brings its own.
myelin_layer(cu OBJECT
  ternary/chain.cu ternary/gemm.cu ternary/gemv.cu ternary/packing.cu ternary/product.cpp
  ternary/quantize.cu ternary/slices.cu ternary/tiled.cu)
target_link_libraries(myelin_cu PUBLIC myelin_runtime)
target_include_directories(myelin_cu SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(myelin_cu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${MYELIN_CUDA_FLAGS}>")
