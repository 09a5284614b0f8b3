// Ternary weights in GGUF, safetensors and GOZ1 files. The container is told by its content.
// Everything here throws FormatError on bad input.
#pragma once

#include <filesystem>
#include <myelin/ternary_types.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/source.hpp"

namespace myelin::formats {

struct TensorInfo {
  /// As in the file: pass it through printable() before showing it.
  std::string name;
  /// Such as "TQ2_0", "BitNet" or "F16".
  std::string type;
  /// Of the weights, however they are packed.
  Shape shape;
  bool ternary = false;
};

/// What a BitNet tensor's weight_scale does to its trits.
enum class ScaleRule { Multiply, Divide };

struct ScaleChoice {
  ScaleRule rule = ScaleRule::Multiply;
  /// Where the rule came from, for the user: "--scale", or the config file and its setting.
  std::string origin;
};

struct LoadOptions {
  /// With or without ".weight". If absent, the file must hold exactly one ternary tensor.
  std::optional<std::string> tensor;
  /// For BitNet tensors only. If absent, the model's config.json decides.
  std::optional<ScaleRule> scale_rule;
};

struct Weights {
  TensorInfo tensor;
  /// The last dimension gives the columns, and all the others together the rows.
  TernaryMatrix matrix;
  /// Set for BitNet tensors. The matrix's scales have the rule applied already.
  std::optional<ScaleChoice> scale_choice;
  /// The file has no scale (GOZ1 version 1), so 1 stands in.
  bool scale_absent = false;
};

std::vector<TensorInfo> list_tensors(Source source);

/// `config` is where to look for config.json, if it is needed; empty for nowhere.
Weights load_weights(Source source, const LoadOptions& options,
                     const std::filesystem::path& config = {});

/// Reads the file at `path`, with the config.json beside it.
Weights load_weights(const std::filesystem::path& path, const LoadOptions& options);

/// myelin's own safetensors file, which holds any matrix with finite scales exactly.
Bytes encode_packed_safetensors(const TernaryMatrix& matrix, std::string_view name);

struct EncodedGguf {
  Bytes bytes;
  /// The largest relative change of a scale in becoming fp16. 0 means that the file is exact.
  double scale_rounding = 0;
};

/// A GGUF file with one TQ2_0 tensor. It needs whole blocks of 256 columns, one scale for each, and
/// scales in the range of fp16.
EncodedGguf encode_tq2_gguf(const TernaryMatrix& matrix, std::string_view name);

}  // namespace myelin::formats
