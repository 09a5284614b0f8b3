find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

# The rest of this folder is myelin_files: see Files.cmake.
myelin_layer(formats STATIC
  binary.cpp field.cpp json.cpp lines.cpp
  gguf.cpp goz1.cpp npy_header.cpp npy_values.cpp safetensors.cpp stored_tensor.cpp
  similarity/binary_vectors.cpp similarity/number.cpp similarity/records.cpp
  similarity/cell_kinds.cpp similarity/text_layout.cpp similarity/text_sample.cpp
  similarity/text_vectors.cpp similarity/vectors.cpp
  ternary/bitnet_config.cpp ternary/bitnet_weights.cpp ternary/gguf_weights.cpp
  ternary/goz1_weights.cpp ternary/matrix.cpp ternary/packed_weights.cpp ternary/weights.cpp)
target_link_libraries(myelin_formats
  PRIVATE myelin_files fmt::fmt-header-only nlohmann_json::nlohmann_json)

target_sources(myelin_formats PRIVATE spiking/hdf5.cpp spiking/mem.cpp spiking/nir.cpp
  spiking/nir_node.cpp spiking/shapes.cpp spiking/ticks.cpp spiking/tree.cpp spiking/wiring.cpp)
add_subdirectory(spiking)

add_subdirectory(sat)
