// The header of an .npy file, read and written.
#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <stdexcept>

#include "formats/binary.hpp"
#include "formats/npy.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

struct DtypeFacts {
  std::string_view name;
  char kind;
  std::size_t size;
};

/// In the order of Dtype.
constexpr std::array<DtypeFacts, 13> kDtypes = {{
    {"bool", 'b', 1},
    {"int8", 'i', 1},
    {"int16", 'i', 2},
    {"int32", 'i', 4},
    {"int64", 'i', 8},
    {"uint8", 'u', 1},
    {"uint16", 'u', 2},
    {"uint32", 'u', 4},
    {"uint64", 'u', 8},
    {"float16", 'f', 2},
    {"float32", 'f', 4},
    {"float64", 'f', 8},
    {"longdouble", 'f', sizeof(long double)},
}};

const DtypeFacts& facts_of(Dtype dtype) { return kDtypes.at(static_cast<std::size_t>(dtype)); }

std::string type_code(const DtypeFacts& facts) { return facts.kind + std::to_string(facts.size); }

std::string_view describe_refused_type(std::string_view code) {
  if (code.starts_with('c')) return "complex numbers";
  if (code.starts_with('O')) return "pickled Python objects";
  if (code.starts_with('S') || code.starts_with('U')) return "strings";
  if (code.starts_with('M') || code.starts_with('m')) return "dates or times";
  if (code.starts_with('V')) return "raw bytes, which is how NumPy saves bfloat16";
  return "an unknown type";
}

/// Reads the Python dict that a header is.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, Field field)
      : rest_(text), field_(std::move(field)), end_offset_(field_.offset + text.size()) {}

  NpyHeader parse() {
    std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
    expect("{");
    while (!accept("}")) {
      field_.name = "header";
      const Field key_field = here();
      const std::string_view key = read_string();
      if (missing.erase(key) == 0)
        key_field.fail("the key {} is unknown or repeated", in_quotes(key));
      expect(":");
      field_.name = key;
      if (key == "descr") read_dtype();
      if (key == "fortran_order") read_order();
      if (key == "shape") read_shape();
      if (!next_is("}")) expect(",");
    }
    field_.name = "header";
    if (!missing.empty()) field_.fail("the key '{}' is missing", *missing.begin());
    skip_spaces();
    if (!rest_.empty()) here().fail("there is text after the closing brace");
    return header_;
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  Field here() {
    skip_spaces();
    return {field_.file, field_.name, end_offset_ - rest_.size()};
  }

  bool next_is(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) here().fail("expected '{}'", token);
  }

  std::string_view read_string() {
    const bool opens = next_is("'") || next_is("\"");
    const std::size_t end = opens ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) here().fail("expected a quoted string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_dtype() {
    const Field field = here();
    if (next_is("[")) field.fail("the array is structured; save one field of it as a plain array");
    const std::string_view descr = read_string();
    header_.big_endian = descr.starts_with('>');
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    for (std::size_t index = 0; index < kDtypes.size(); ++index) {
      header_.dtype = static_cast<Dtype>(index);
      if (code == type_code(kDtypes[index])) return;
    }
    field.fail("{} holds {}; convert the array to an integer or float type", in_quotes(descr),
               describe_refused_type(code));
  }

  void read_order() {
    header_.fortran_order = accept("True");
    if (!header_.fortran_order && !accept("False")) here().fail("expected True or False");
  }

  void read_shape() {
    const Field field = here();
    expect("(");
    while (!accept(")")) {
      if (header_.shape.size() == kMaxRank) field.fail("more than {} dimensions", kMaxRank);
      std::size_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) here().fail("expected a size from 0 to 2^64 - 1");
      rest_.remove_prefix(end - rest_.data());
      header_.shape.push_back(size);
      accept("L");  // Python 2 marks long integers.
      if (!next_is(")")) expect(",");
    }
    element_count(header_.shape, field);
  }

  std::string_view rest_;
  Field field_;
  std::size_t end_offset_;
  NpyHeader header_;
};

std::string_view read_header_text(Cursor& cursor) {
  const std::string_view magic = as_text(cursor.take(kNpyMagic.size(), "magic"));
  if (magic.starts_with("PK")) {
    cursor.field().fail("this is a zip archive, such as .npz or .pt; save one array by numpy.save");
  }
  if (magic != kNpyMagic)
    cursor.field().fail("not an .npy file: it starts with {}", in_quotes(magic));

  const auto [major, minor] = cursor.read<std::array<std::uint8_t, 2>>("version");
  if (major < 1 || major > 3 || minor != 0) {
    cursor.field().fail("version {}.{} is not 1.0, 2.0 or 3.0", major, minor);
  }
  const std::size_t length = major == 1 ? cursor.read<std::uint16_t>("header length")
                                        : cursor.read<std::uint32_t>("header length");
  return as_text(cursor.take(length, "header"));
}

}  // namespace

std::string_view dtype_name(Dtype dtype) { return facts_of(dtype).name; }

std::size_t dtype_size(Dtype dtype) { return facts_of(dtype).size; }

NpyHeader parse_npy_header(Source source) {
  Cursor cursor(source);
  const std::string_view text = read_header_text(cursor);
  NpyHeader header = HeaderParser(text, cursor.field()).parse();
  header.data_offset = cursor.position();

  const std::size_t size = element_count(header.shape, cursor.field()) * dtype_size(header.dtype);
  cursor.take(size, "data");
  if (cursor.position() != source.bytes.size()) {
    cursor.field().fail("{} {} takes {} bytes, but the file has {} more", dtype_name(header.dtype),
                        shape_text(header.shape), size, source.bytes.size() - cursor.position());
  }
  return header;
}

Bytes encode_npy_header(Dtype dtype, const Shape& shape) {
  const DtypeFacts& facts = facts_of(dtype);
  const std::string sizes = shape_text(shape);
  std::string text = "{'descr': '";
  text +=
      (facts.size == 1 ? '|' : '<') + type_code(facts) + "', 'fortran_order': False, 'shape': (";
  text += sizes.substr(1, sizes.size() - 2) + (shape.size() == 1 ? ",), }" : "), }");
  constexpr std::size_t kPreamble = kNpyMagic.size() + 4;
  constexpr std::size_t kDataAlignment = 64;
  text.resize(round_up(kPreamble + text.size() + 1, kDataAlignment) - kPreamble, ' ');
  text.back() = '\n';

  Bytes file;
  append_bytes(file, as_bytes(kNpyMagic));
  append(file, std::array<std::uint8_t, 2>{1, 0});
  append(file, static_cast<std::uint16_t>(text.size()));
  append_bytes(file, as_bytes(text));
  return file;
}

Bytes encode_npy(Dtype dtype, const Shape& shape, ByteView values) {
  std::size_t size = dtype_size(dtype);
  for (const std::size_t extent : shape) size *= extent;
  if (size != values.size() || shape.size() > kMaxRank) {
    throw std::invalid_argument("encode_npy: the values do not have the shape " +
                                shape_text(shape));
  }
  Bytes file = encode_npy_header(dtype, shape);
  append_bytes(file, values);
  return file;
}

}  // namespace myelin::formats
