#include "formats/similarity/vectors.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include <myelin/similarity_types.hpp>

#include "formats/error.hpp"
#include "formats/npy.hpp"
#include "formats/similarity/index_format.hpp"
#include "formats/similarity/readers.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

struct Hint {
  std::string_view word;
  void (*apply)(VectorHints&);
};

constexpr std::array<Hint, 12> kHints = {{
    {"header", [](VectorHints& hints) { hints.header = true; }},
    {"no-header", [](VectorHints& hints) { hints.header = false; }},
    {"labels", [](VectorHints& hints) { hints.labels = true; }},
    {"no-labels", [](VectorHints& hints) { hints.labels = false; }},
    {"blanks", [](VectorHints& hints) { hints.separator = ' '; }},
    {"commas", [](VectorHints& hints) { hints.separator = ','; }},
    {"semicolons", [](VectorHints& hints) { hints.separator = ';'; }},
    {"tabs", [](VectorHints& hints) { hints.separator = '\t'; }},
    {"decimal-comma", [](VectorHints& hints) { hints.decimal_comma = true; }},
    {"decimal-point", [](VectorHints& hints) { hints.decimal_comma = false; }},
    {"fvecs", [](VectorHints& hints) { hints.extension = ".fvecs"; }},
    {"bvecs", [](VectorHints& hints) { hints.extension = ".bvecs"; }},
}};

/// Formats that vectors often come in, by their first bytes.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kForeign = {{
    {"\x1f\x8b", "it is compressed with gzip; unpack it first"},
    {"PK\x03\x04", "it is a zip archive, such as .npz, .pt or .xlsx; save it as .npy or .csv"},
    {"\x89HDF", "it is an HDF5 file; save one array of it as .npy"},
    {"PAR1\x15", "it is a Parquet file; save it as .npy or .csv"},
    {"\x80\x04\x95", "it is a Python pickle; save the array as .npy"},
}};

bool opens_as_text(Source source, const VectorHints& hints) {
  try {
    open_text_vectors(std::make_unique<InputFile>(source), hints);
    return true;
  } catch (const FormatError&) {
    return false;
  }
}

std::unique_ptr<VectorFile> open_by_kind(std::unique_ptr<InputFile> file,
                                         const VectorHints& hints) {
  const Source source = file->source();
  const std::string_view text = as_text(source.bytes);
  const std::string extension = hints.extension.value_or(extension_of(source.name));
  if (text.starts_with(kIndexMagic)) return open_index_vectors(std::move(file));
  if (text.starts_with(kNpyMagic)) return open_npy_vectors(std::move(file));
  if (extension == ".fvecs" || extension == ".bvecs") {
    return open_vecs(std::move(file), extension == ".bvecs");
  }
  if (extension == ".npy") return open_npy_vectors(std::move(file));
  for (const auto& [magic, advice] : kForeign) {
    if (text.starts_with(magic)) throw FormatError(source.name, advice);
  }
  if (looks_like_binary_word2vec(text, extension) && !opens_as_text(source, hints)) {
    return open_binary_word2vec(std::move(file));
  }
  return open_text_vectors(std::move(file), hints);
}

}  // namespace

VectorHints parse_vector_hints(const std::string& option, std::string_view list) {
  VectorHints hints{option};
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(','));
    list.remove_prefix(std::min(word.size() + 1, list.size()));
    const auto* hint = std::ranges::find(kHints, word, &Hint::word);
    if (hint == kHints.end()) {
      std::string message = option + " does not know " + in_quotes(word);
      for (const Hint& each : kHints) {
        message.append(&each == kHints.data() ? "; it takes " : ", ").append(each.word);
      }
      throw std::invalid_argument(message);
    }
    hint->apply(hints);
  }
  return hints;
}

std::unique_ptr<VectorFile> open_vectors(std::unique_ptr<InputFile> file,
                                         const VectorHints& hints) {
  std::unique_ptr<VectorFile> vectors = open_by_kind(std::move(file), hints);
  if (vectors->dim() == 0 || vectors->dim() > kMaxVectorDim) {
    throw FormatError(vectors->facts().name, "its vectors have " + std::to_string(vectors->dim()) +
                                                 " dimensions, but must have 1 to 2^20");
  }
  return vectors;
}

void read_in_pieces(VectorFile& file, std::size_t first, std::size_t count,
                    const std::function<void(std::span<const float>)>& use) {
  const std::size_t piece_rows = kMaxVectorDim / file.dim();
  std::vector<float> piece;
  for (std::size_t done = 0; done < count; done += piece_rows) {
    piece.resize(std::min(piece_rows, count - done) * file.dim());
    file.read(first + done, piece);
    use(piece);
  }
}

void require_indexable(const VectorFile& keys) {
  if (keys.rows() <= kMostCosineKeys) return;
  throw FormatError(keys.facts().name,
                    "it has " + counted(keys.rows(), "key") + "; the limit is 2^31 - 1");
}

}  // namespace myelin::formats
