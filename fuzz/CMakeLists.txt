include(${CMAKE_CURRENT_SOURCE_DIR}/Fuzzing.cmake)

myelin_fuzzers(LAYER myelin_formats SHARED harness.cpp RUNS 30000
  HARNESSES bitnet_config gguf goz1 npy safetensors)
