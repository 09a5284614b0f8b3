#include "formats/field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/error.hpp"
#include "formats/text.hpp"

namespace myelin::formats {

void Field::fail_with(fmt::string_view problem, fmt::format_args args) const {
  throw FormatError(file, name, offset, fmt::vformat(problem, args));
}

void fail_cut_short(Source source, const Field& field, std::size_t count) {
  field.fail("it needs {} bytes, but the file ends at byte {}; is the file cut short?", count,
             source.bytes.size());
}

ByteView bytes_at(Source source, const Field& field, std::size_t count) {
  const std::size_t size = source.bytes.size();
  if (field.offset > size || count > size - field.offset) fail_cut_short(source, field, count);
  return source.bytes.subspan(field.offset, count);
}

std::size_t element_count(const Shape& shape, const Field& field) {
  if (shape.size() > kMaxRank) field.fail("{} dimensions; the limit is {}", shape.size(), kMaxRank);
  const bool empty = std::ranges::find(shape, 0) != shape.end();
  const std::size_t limit = empty ? kMaxEmptyExtent : kMaxElements;
  std::size_t extent = 1;
  for (const std::size_t size : shape) {
    if (size == 0) continue;
    if (size > limit / extent) {
      field.fail("the shape {} is too large; the limit{} is {}", shape_text(shape),
                 empty ? " for the other sizes of an empty array" : "", limit);
    }
    extent *= size;
  }
  return empty ? 0 : extent;
}

}  // namespace myelin::formats
