#include "formats/similarity/index_format.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include <myelin/similarity_types.hpp>

#include "formats/crc32.hpp"
#include "formats/error.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

using std::to_string;

constexpr std::uint64_t kVersion = 1;
/// The library's own limit for a vector.
constexpr std::uint64_t kLongestDim = std::uint64_t{1} << 54;
constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);

/// What follows the magic.
struct Header {
  std::uint64_t version;
  std::uint64_t count;
  std::uint64_t dim;
};
static_assert(std::endian::native == std::endian::little && sizeof(Header) == 24);

constexpr std::size_t kVersionAt = kIndexMagic.size();
constexpr std::size_t kCountAt = kVersionAt + offsetof(Header, count);
constexpr std::size_t kDimAt = kVersionAt + offsetof(Header, dim);
constexpr std::size_t kKeysAt = kVersionAt + sizeof(Header);

Header parse_header(Source source) {
  const std::string_view magic = as_text(source.bytes).substr(0, kIndexMagic.size());
  if (!kIndexMagic.starts_with(magic)) {
    throw FormatError(source.name, "magic", 0,
                      "not a myelin index: it starts with " + in_quotes(magic));
  }
  if (source.bytes.size() < kKeysAt + kChecksumBytes) {
    throw FormatError(
        source.name, "header", 0,
        "the file ends at byte " + to_string(source.bytes.size()) + "; is the file cut short?");
  }
  Header header{};
  std::memcpy(&header, &source.bytes[kVersionAt], sizeof header);
  if (header.version != kVersion) {
    throw FormatError(source.name, "version", kVersionAt,
                      "it is " + to_string(header.version) + ", but this myelin reads only " +
                          to_string(kVersion));
  }
  if (header.count > kMostCosineKeys) {
    throw FormatError(source.name, "count", kCountAt,
                      to_string(header.count) + " keys; the limit is 2^31 - 1");
  }
  if (header.dim == 0 || header.dim > kLongestDim) {
    throw FormatError(source.name, "dim", kDimAt, to_string(header.dim) + " is not from 1 to 2^54");
  }
  return header;
}

std::uint32_t checksum_of(InputFile& file, ByteView bytes) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
  std::uint32_t checksum = 0;
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kPieceBytes);
    checksum = crc32(bytes.first(size), checksum);
    file.count_read(size);
    bytes = bytes.subspan(size);
  }
  return checksum;
}

}  // namespace

StoredKeys parse_index(InputFile& file) {
  const Source source = file.source();
  const Header header = parse_header(source);
  const std::size_t checksum_at = source.bytes.size() - kChecksumBytes;
  const ByteView keys = source.bytes.subspan(kKeysAt, checksum_at - kKeysAt);

  const std::size_t key_bytes = header.dim * sizeof(float);
  const bool is_short = header.count > keys.size() / key_bytes;
  if (is_short || header.count * key_bytes != keys.size()) {
    throw FormatError(source.name, "keys", kKeysAt,
                      "the header promises " + shape_text({header.count, header.dim}) +
                          " floats, but there are " + to_string(keys.size()) + " bytes" +
                          (is_short ? "; is the file cut short?" : ""));
  }

  std::uint32_t stored = 0;
  std::memcpy(&stored, &source.bytes[checksum_at], sizeof stored);
  if (stored != checksum_of(file, source.bytes.first(checksum_at))) {
    throw FormatError(source.name, "checksum", checksum_at,
                      "it does not match the bytes before it, so the file is damaged");
  }
  return {header.count, header.dim, keys};
}

IndexWriter::IndexWriter(const std::filesystem::path& path, std::size_t count, std::size_t dim)
    : file_(OutputFile::begin(path)) {
  const Header header{kVersion, count, dim};
  write(as_bytes(kIndexMagic));
  write(std::as_bytes(std::span(&header, 1)));
}

void IndexWriter::write(ByteView bytes) {
  checksum_ = crc32(bytes, checksum_);
  file_.append(bytes);
}

OutputFile IndexWriter::finish() && {
  file_.append(std::as_bytes(std::span(&checksum_, 1)));
  file_.finish();
  return std::move(file_);
}

}  // namespace myelin::formats
