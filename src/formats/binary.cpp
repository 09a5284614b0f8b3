#include "formats/binary.hpp"

namespace myelin::formats {

void append_bytes(Bytes& file, ByteView bytes) {
  file.insert(file.end(), bytes.begin(), bytes.end());
}

void append_string(Bytes& file, std::string_view text) {
  append<std::uint64_t>(file, text.size());
  append_bytes(file, as_bytes(text));
}

ByteView Cursor::take(std::size_t count, std::string_view name) {
  field_name_ = name;
  field_offset_ = position_;
  if (count > source_.bytes.size() - position_) fail_cut_short(source_, field(), count);
  position_ += count;
  return source_.bytes.subspan(field_offset_, count);
}

std::string_view Cursor::read_string(std::string_view name) {
  const auto length = read<std::uint64_t>(name);
  return as_text(take(length, name));
}

Shape Cursor::read_sizes() {
  const auto rank = read<std::uint32_t>("rank");
  if (rank > kMaxRank) field().fail("{} dimensions; the limit is {}", rank, kMaxRank);
  return load_all<std::size_t>(take(rank * sizeof(std::uint64_t), "shape"));
}

Field Cursor::field() const {
  std::string name(field_name_);
  if (!subject_.empty()) name.append(" of ").append(subject_);
  return {source_.name, name, field_offset_};
}

std::size_t Cursor::require_room(std::size_t count, std::size_t item_size) const {
  if (count > (source_.bytes.size() - position_) / item_size) {
    field().fail("{} items cannot fit, as the file ends at byte {}; is the file cut short?", count,
                 source_.bytes.size());
  }
  return count;
}

}  // namespace myelin::formats
