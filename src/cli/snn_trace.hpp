#pragma once

#include <span>
#include <string>

#include "formats/npy.hpp"
#include "formats/output_file.hpp"

namespace myelin::cli {

/// An array that is written a few ticks at a time: as text for a name that ends in .json, .csv,
/// .tsv or .txt, with a tick in each row, and else as .npy.
class TraceFile {
 public:
  /// Ticks are the first axis of `shape`. `dtype` is Uint8, Uint32 or Float32.
  TraceFile(const std::string& path, formats::Shape shape, formats::Dtype dtype);

  /// Whole ticks, whose values the type can hold.
  void append(std::span<const float> values);
  formats::OutputFile finish() &&;

 private:
  formats::OutputFile file_;
  std::string extension_;
  formats::Shape tick_shape_;
  formats::Dtype dtype_;
  bool has_ticks_ = false;
};

}  // namespace myelin::cli
