// The forms in which `myelin topk` gives its results, a batch at a time.
#pragma once

#include <string>

#include "apps/similarity/chunked_search.hpp"
#include "formats/output_file.hpp"

namespace myelin::cli {

/// A line "query key score" for each neighbour, then the words of each file that has any.
void print_rows(const apps::Batch& batch, formats::VectorFile& keys, formats::VectorFile& queries);

/// The object "outputs" of --json.
class JsonResults {
 public:
  JsonResults(formats::VectorFile& keys, formats::VectorFile& queries)
      : keys_(keys), queries_(queries) {}

  void append(const apps::Batch& batch);
  std::string text() const;

 private:
  formats::VectorFile& keys_;
  formats::VectorFile& queries_;
  std::string indices_;
  std::string scores_;
  std::string query_words_;
  std::string key_words_;
};

/// The indices or the scores as an array [queries, k], in the format that the name asks for.
class ResultFile {
 public:
  enum class Part { Indices, Scores };

  /// Throws for a name that promises a format which cannot hold the part.
  static void check_name(const std::string& path, Part part);

  ResultFile(const std::string& path, Part part, std::size_t queries, std::size_t k);

  void append(const apps::Batch& batch);
  /// The file, to be committed.
  formats::OutputFile finish() &&;

 private:
  template <class T>
  void append_row(std::size_t query, std::span<const T> values, T filler);
  void flush();

  formats::OutputFile file_;
  std::string extension_;
  Part part_;
  std::size_t k_;
  std::string pending_;
};

}  // namespace myelin::cli
