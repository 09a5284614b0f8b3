#include "cli/topk_results.hpp"

#include <algorithm>
#include <iostream>
#include <limits>
#include <map>

#include "cli/tensors.hpp"
#include "formats/error.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

using apps::Batch;
using formats::VectorFile;
using verify::Tensor;

constexpr std::size_t kPendingBytes = std::size_t{1} << 20;

template <class T>
std::span<const T> row_of(const std::vector<T>& all, const Batch& batch, std::size_t query) {
  return std::span(all).subspan(query * batch.slots, batch.slots);
}

template <class T>
std::string json_list(std::span<const T> values) {
  return to_json_text(Tensor({values.size()}, std::vector(values.begin(), values.end())));
}

/// Those of the keys that the batch found, fetched in one pass over the file.
std::map<std::int32_t, std::string> words_of(const Batch& batch, VectorFile& keys) {
  std::map<std::int32_t, std::string> words;
  if (!keys.facts().has_words) return words;
  for (const std::int32_t key : batch.neighbours.indices) {
    if (key >= 0) words.try_emplace(key);
  }
  for (auto& [key, word] : words) word = keys.word(key);
  return words;
}

void append_item(std::string& list, const std::string& item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

}  // namespace

void print_rows(const Batch& batch, VectorFile& keys, VectorFile& queries) {
  const auto key_words = words_of(batch, keys);
  for (std::size_t query = 0; query < batch.queries; ++query) {
    const std::size_t number = batch.first_query + query;
    const std::string query_word =
        queries.facts().has_words ? '\t' + formats::printable(queries.word(number)) : "";
    const auto indices = row_of(batch.neighbours.indices, batch, query);
    const auto scores = row_of(batch.neighbours.scores, batch, query);
    for (std::size_t slot = 0; slot < batch.slots && indices[slot] >= 0; ++slot) {
      std::string line = std::to_string(number) + ' ' + std::to_string(indices[slot]) + ' ' +
                         float_text(scores[slot]) + query_word;
      if (keys.facts().has_words) line += '\t' + formats::printable(key_words.at(indices[slot]));
      std::cout << line + '\n';
    }
  }
}

void JsonResults::append(const Batch& batch) {
  const auto key_words = words_of(batch, keys_);
  for (std::size_t query = 0; query < batch.queries; ++query) {
    const auto indices = row_of(batch.neighbours.indices, batch, query);
    append_item(indices_, json_list(indices));
    append_item(scores_, json_list(row_of(batch.neighbours.scores, batch, query)));
    if (queries_.facts().has_words) {
      append_item(query_words_, formats::json_string(queries_.word(batch.first_query + query)));
    }
    if (!keys_.facts().has_words) continue;
    std::string words;
    for (const std::int32_t key : indices) {
      append_item(words, key < 0 ? "null" : formats::json_string(key_words.at(key)));
    }
    append_item(key_words_, '[' + words + ']');
  }
}

std::string JsonResults::text() const {
  std::string text = R"({"indices":[)" + indices_ + R"(],"scores":[)" + scores_ + ']';
  if (queries_.facts().has_words) text += R"(,"query_words":[)" + query_words_ + ']';
  if (keys_.facts().has_words) text += R"(,"key_words":[)" + key_words_ + ']';
  text += '}';
  return text;
}

void ResultFile::check_name(const std::string& path, Part part) {
  check_array_name(path);
  const std::string extension = formats::extension_of(path);
  const std::string own = part == Part::Indices ? ".ivecs" : ".fvecs";
  if (extension.ends_with("vecs") && extension != own) {
    throw formats::FormatError(path, extension + " cannot hold these values, but " + own + " can");
  }
}

ResultFile::ResultFile(const std::string& path, Part part, std::size_t queries, std::size_t k)
    : file_(formats::OutputFile::begin(path)),
      extension_(formats::extension_of(path)),
      part_(part),
      k_(k) {
  if (extension_ == ".json") {
    pending_ = "[";
  } else if (!separator_for(extension_) && !extension_.ends_with("vecs")) {
    const auto dtype = part == Part::Indices ? formats::Dtype::Int32 : formats::Dtype::Float32;
    file_.append(formats::encode_npy_header(dtype, {queries, k}));
  }
}

template <class T>
void ResultFile::append_row(std::size_t query, std::span<const T> values, T filler) {
  std::vector<T> padded(k_, filler);
  std::ranges::copy(values, padded.begin());
  const Tensor row({1, k_}, std::move(padded));
  if (extension_ == ".json") {
    pending_.append(query == 0 ? "" : ", ").append(json_list<T>(row.values<T>()));
  } else if (const std::optional<char> separator = separator_for(extension_)) {
    pending_ += to_rows(row, *separator);
  } else {
    const auto length = static_cast<std::int32_t>(k_);
    if (extension_.ends_with("vecs"))
      pending_ += formats::as_text(std::as_bytes(std::span(&length, 1)));
    pending_ += formats::as_text(row.bytes());
  }
  if (pending_.size() >= kPendingBytes) flush();
}

void ResultFile::append(const Batch& batch) {
  for (std::size_t query = 0; query < batch.queries; ++query) {
    if (part_ == Part::Indices) {
      append_row(batch.first_query + query, row_of(batch.neighbours.indices, batch, query), -1);
    } else {
      append_row(batch.first_query + query, row_of(batch.neighbours.scores, batch, query),
                 -std::numeric_limits<float>::infinity());
    }
  }
}

void ResultFile::flush() {
  file_.append(formats::as_bytes(pending_));
  pending_.clear();
}

formats::OutputFile ResultFile::finish() && {
  if (extension_ == ".json") pending_ += "]\n";
  flush();
  file_.finish();
  return std::move(file_);
}

}  // namespace myelin::cli
