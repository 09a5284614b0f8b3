#include "formats/stored_tensor.hpp"

#include <algorithm>
#include <tuple>

namespace myelin::formats {

void order_by_place(Source source, std::vector<StoredTensor>& tensors) {
  std::ranges::sort(tensors, [](const StoredTensor& a, const StoredTensor& b) {
    return std::tie(a.data_offset, a.data_size, a.name) <
           std::tie(b.data_offset, b.data_size, b.name);
  });
  const StoredTensor* previous = nullptr;
  for (const StoredTensor& tensor : tensors) {
    if (tensor.data(source).empty()) continue;
    if (previous != nullptr && tensor.data_offset < previous->data_offset + previous->data_size) {
      tensor.field(source, "data", tensor.data_offset)
          .fail("it overlaps tensor {}", in_quotes(previous->name));
    }
    previous = &tensor;
  }
}

}  // namespace myelin::formats
