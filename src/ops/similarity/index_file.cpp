// A file holds the keys alone, and loading builds the filter again. So no file depends on a
// kernel's layout, or can hold a bound that is false.
#include <algorithm>
#include <cstring>

#include "formats/error.hpp"
#include "formats/similarity/index_format.hpp"
#include "formats/text.hpp"
#include "ops/similarity/access.hpp"

namespace myelin {
namespace {

constexpr const char* kSave = "CosineIndex::save";
constexpr const char* kLoad = "CosineIndex::load";

/// Calls `move` with the offset of each piece of so many floats, and with host memory for it.
template <class Move>
void for_each_piece(std::size_t floats, const Move& move) {
  constexpr std::size_t kPieceFloats = std::size_t{1} << 20;
  std::vector<float> memory(std::min(floats, kPieceFloats));
  for (std::size_t first = 0; first < floats; first += kPieceFloats) {
    move(first, std::span(memory).first(std::min(kPieceFloats, floats - first)));
  }
}

/// An Error hides an absolute path whole, so this gives the file's own name in its place.
[[noreturn]] void refuse_file(const char* op, const std::filesystem::path& file,
                              const formats::FormatError& error) {
  std::string text = error.what();
  const std::string path = formats::printable(file.string());
  if (file.is_absolute() && file.has_filename() && text.starts_with(path)) {
    text.replace(0, path.size(), formats::printable(file.filename().string()));
  }
  detail::refuse(op, ": ", text);
}

}  // namespace

void CosineIndex::save(const Context& context, const std::filesystem::path& file) const try {
  detail::HostCall call(kSave, context);
  if (filter_.owner != detail::Access::state(call.stream()).device.get()) {
    detail::refuse(kSave, ": the index is another context's");
  }
  formats::IndexWriter writer(file, count_, dim_);
  for_each_piece(count_ * dim_, [&](std::size_t first, std::span<float> piece) {
    call.stream().download(keys_.subview(first, piece.size()), piece);
    call.stream().synchronize();
    writer.append(piece);
  });
  std::move(writer).finish().commit();
} catch (const formats::FormatError& error) {
  refuse_file(kSave, file, error);
}

CosineIndex CosineIndex::load(const Context& context, const std::filesystem::path& file) try {
  detail::HostCall call(kLoad, context);
  formats::InputFile input(file);
  const formats::StoredKeys stored = formats::parse_index(input);
  auto keys = context.allocate<float>(stored.count * stored.dim);
  for_each_piece(keys.size(), [&](std::size_t first, std::span<float> piece) {
    std::memcpy(piece.data(), &stored.bytes[first * sizeof(float)], piece.size_bytes());
    input.count_read(piece.size_bytes());
    call.stream().upload(piece, keys.view().subview(first, piece.size()));
    call.stream().synchronize();
  });
  return CosineIndexAccess::owning(call.stream(), std::move(keys), stored.count, stored.dim);
} catch (const formats::FormatError& error) {
  refuse_file(kLoad, file, error);
}

}  // namespace myelin
