#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/field.hpp"
#include "formats/source.hpp"
#include "formats/text.hpp"

namespace myelin::formats {

/// A tensor in a container. Its shape is within the limits, and its data inside the file.
struct StoredTensor {
  std::string name;
  std::string type;
  Shape shape;
  /// Where the file states the shape.
  std::size_t shape_offset = 0;
  std::size_t data_offset = 0;
  std::size_t data_size = 0;

  Field field(Source source, std::string_view part, std::size_t offset) const {
    return {source.name, std::string(part) + " of tensor " + in_quotes(name), offset};
  }

  ByteView data(Source source) const {
    return bytes_at(source, field(source, "data", data_offset), data_size);
  }
};

/// Sorts `tensors` by place, and refuses any that leave the file or share bytes.
void order_by_place(Source source, std::vector<StoredTensor>& tensors);

}  // namespace myelin::formats
