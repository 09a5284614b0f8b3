// What weights.cpp asks of each container. The results refer to the source's bytes.
#pragma once

#include <functional>
#include <vector>

#include "formats/safetensors.hpp"
#include "formats/ternary/weights.hpp"

namespace myelin::formats {

struct ListedTensor {
  TensorInfo info;
  /// Fills in all of the result but its `tensor`. Empty unless the tensor is ternary.
  std::function<Weights()> load;
};

inline ListedTensor passed_over(const StoredTensor& stored) {
  return {{stored.name, printable(stored.type), stored.shape, false}, {}};
}

inline ListedTensor listed_as_ternary(const StoredTensor& stored, std::function<Weights()> load) {
  return {{stored.name, stored.type, stored.shape, true}, std::move(load)};
}

std::vector<ListedTensor> list_gguf(Source source);
std::vector<ListedTensor> list_goz1(Source source);

bool is_packed_safetensors(const Safetensors& file);
std::vector<ListedTensor> list_packed(Source source, const Safetensors& file);

/// `choose_rule` is called only when a tensor is loaded.
std::vector<ListedTensor> list_bitnet(Source source, const Safetensors& file,
                                      const std::function<ScaleChoice()>& choose_rule);

}  // namespace myelin::formats
