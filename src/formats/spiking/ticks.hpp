// The input of a network, read a few ticks at a time. Everything here throws FormatError.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/npy.hpp"
#include "formats/similarity/vectors.hpp"

namespace myelin::formats {

struct TickHints {
  VectorHints text;
  /// Of text with more columns than the node takes, counted from 1 among those with numbers.
  std::optional<std::size_t> first_column = {};
};

/// .npy as [ticks, ...] or [ticks, batch, ...], or text with a tick in each row.
class TickFile {
 public:
  /// For a node of this shape.
  TickFile(std::unique_ptr<InputFile> file, const Shape& shape, const TickHints& hints);

  const std::string& name() const { return name_; }
  std::size_t ticks() const { return ticks_; }
  /// Nothing if the file has no such axis.
  std::optional<std::size_t> batch() const { return batch_; }
  /// How it was read, where there was any choice. The user should see them.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Fills `values` with whole ticks, from tick `first` on. Refuses NaN and infinity.
  void read(std::size_t first, std::span<float> values);

 private:
  void fit_array(const Shape& whole, const Shape& shape);
  void fit_columns(const TickHints& hints);
  bool starts_with_times();
  void read_rows(std::size_t first, std::span<float> values);

  std::string name_;
  std::size_t size_;
  std::size_t ticks_ = 0;
  std::optional<std::size_t> batch_;
  std::vector<std::string> notes_;

  std::unique_ptr<InputFile> file_;
  std::optional<NpyArray> array_;
  std::unique_ptr<VectorFile> rows_;
  std::size_t skipped_columns_ = 0;
};

}  // namespace myelin::formats
