#include "formats/sat/compressed.hpp"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <string>

#include "formats/error.hpp"

namespace myelin::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kChunkBytes = std::size_t{1} << 16;
constexpr std::string_view kGzipMark = "\x1F\x8B";

class Inflated {
 public:
  Inflated(std::string_view name, std::size_t most_bytes) : name_(name), most_bytes_(most_bytes) {}

  /// Gives the stream the next chunk to fill.
  template <class Stream>
  void offer(Stream& stream) {
    stream.next_out = reinterpret_cast<unsigned char*>(chunk_.data());
    stream.avail_out = kChunkBytes;
  }

  /// Keeps all of the chunk but its last `unused` bytes.
  void keep(std::size_t unused) {
    if (kChunkBytes - unused > most_bytes_ - bytes_.size()) fail_as_too_large();
    bytes_.insert(bytes_.end(), chunk_.data(), chunk_.data() + kChunkBytes - unused);
  }

  [[noreturn]] void fail_as_too_large() const {
    throw FormatError(name_, "unpacking it takes more than the limit of " +
                                 std::to_string(most_bytes_ >> 20) + " MiB; unpack it first");
  }

  [[noreturn]] void fail(const std::string& kind, bool is_cut_short) const {
    throw FormatError(name_,
                      "its " + kind + " data is " + (is_cut_short ? "cut short" : "damaged"));
  }

  Bytes take() { return std::move(bytes_); }

 private:
  std::string_view name_;
  std::size_t most_bytes_;
  Bytes chunk_ = Bytes(kChunkBytes);
  Bytes bytes_;
};

Bytes gunzip(ByteView rest, Inflated out) {
  constexpr int kGzipWrapper = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_streamp)> end(&stream, inflateEnd);
  while (true) {
    const std::size_t offered = std::min(rest.size(), kChunkBytes);
    stream.next_in = reinterpret_cast<const Bytef*>(rest.data());
    stream.avail_in = static_cast<uInt>(offered);
    out.offer(stream);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) out.fail("gzip", status == Z_BUF_ERROR);
    out.keep(stream.avail_out);
    rest = rest.subspan(offered - stream.avail_in);
    if (status == Z_OK) continue;
    // Another member may follow, or zeros that fill a block.
    if (as_text(rest).find_first_not_of('\0') == std::string_view::npos) return out.take();
    inflateReset(&stream);
  }
}

Bytes unxz(ByteView bytes, std::size_t most_bytes, Inflated out) {
  lzma_stream stream{};
  if (lzma_stream_decoder(&stream, most_bytes, LZMA_CONCATENATED) != LZMA_OK)
    throw std::bad_alloc();
  const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> end(&stream, lzma_end);
  stream.next_in = reinterpret_cast<const std::uint8_t*>(bytes.data());
  stream.avail_in = bytes.size();
  while (true) {
    out.offer(stream);
    const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
    if (status == LZMA_MEMLIMIT_ERROR) out.fail_as_too_large();
    if (status != LZMA_OK && status != LZMA_STREAM_END) out.fail("xz", status == LZMA_BUF_ERROR);
    out.keep(stream.avail_out);
    if (status == LZMA_STREAM_END) return out.take();
  }
}

}  // namespace

std::optional<Bytes> decompressed(Source source, std::size_t most_bytes) {
  const std::string_view text = as_text(source.bytes);
  if (text.starts_with(kGzipMark)) return gunzip(source.bytes, {source.name, most_bytes});
  if (text.starts_with("\xFD\x37zXZ\0"sv))
    return unxz(source.bytes, most_bytes, {source.name, most_bytes});
  for (const auto& [mark, kind] :
       {std::pair{"BZh", "bzip2"}, {"\x28\xB5\x2F\xFD", "zstd"}, {"PK\x03\x04", "zip"}}) {
    if (!text.starts_with(mark)) continue;
    throw FormatError(source.name,
                      std::string("it is a ") + kind + " file; unpack it, or use gzip or xz");
  }
  return std::nullopt;
}

}  // namespace myelin::formats
