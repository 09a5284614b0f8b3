find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

myelin_layer(formats STATIC
  binary.cpp error.cpp field.cpp half.cpp input_file.cpp json.cpp output_file.cpp text.cpp
  gguf.cpp goz1.cpp npy_header.cpp npy_values.cpp safetensors.cpp stored_tensor.cpp
  ternary/bitnet_config.cpp ternary/bitnet_weights.cpp ternary/gguf_weights.cpp
  ternary/goz1_weights.cpp ternary/matrix.cpp ternary/packed_weights.cpp ternary/weights.cpp)
target_link_libraries(myelin_formats PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
