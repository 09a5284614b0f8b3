// Little-endian numbers and counted strings, read and written.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "formats/field.hpp"
#include "formats/source.hpp"

namespace myelin::formats {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8);

constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

/// The value at `offset`, which the caller has checked. It need not be aligned.
template <class T>
T load(ByteView bytes, std::size_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

template <class T>
std::vector<T> load_all(ByteView bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

void append_bytes(Bytes& file, ByteView bytes);

template <class T>
void append(Bytes& file, T value) {
  append_bytes(file, std::as_bytes(std::span(&value, 1)));
}

/// A uint64 length, then the text.
void append_string(Bytes& file, std::string_view text);

/// Reads a file's fields in order, never past its end. Field names must be literals.
class Cursor {
 public:
  explicit Cursor(Source source) : source_(source) {}

  /// Whose fields come next, such as "tensor 'w'".
  void enter(std::string subject) { subject_ = std::move(subject); }

  ByteView take(std::size_t count, std::string_view name);

  template <class T>
  T read(std::string_view name) {
    return load<T>(take(sizeof(T), name));
  }

  /// A count of items of at least `item_size` bytes, which the rest of the file must have room for.
  template <class T = std::uint64_t>
  std::size_t read_count(std::size_t item_size, std::string_view name) {
    return require_room(read<T>(name), item_size);
  }

  /// A uint64 length, then the text.
  std::string_view read_string(std::string_view name);

  /// A uint32 rank, then uint64 sizes, in the file's order.
  Shape read_sizes();

  /// The field that was read last.
  Field field() const;
  std::size_t position() const { return position_; }

 private:
  std::size_t require_room(std::size_t count, std::size_t item_size) const;

  Source source_;
  std::size_t position_ = 0;
  std::string subject_;
  std::string_view field_name_;
  std::size_t field_offset_ = 0;
};

}  // namespace myelin::formats
