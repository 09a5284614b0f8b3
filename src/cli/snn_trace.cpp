#include "cli/snn_trace.hpp"

#include <utility>

#include "cli/tensors.hpp"
#include "formats/spiking/graph.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

using formats::Dtype;

verify::Tensor tensor_of(formats::Shape shape, std::span<const float> values, Dtype dtype) {
  const auto as = [&](auto zero) {
    return verify::Tensor(std::move(shape),
                          std::vector<decltype(zero)>(values.begin(), values.end()));
  };
  if (dtype == Dtype::Uint8) return as(std::uint8_t{});
  return dtype == Dtype::Uint32 ? as(std::uint32_t{}) : as(float{});
}

}  // namespace

TraceFile::TraceFile(const std::string& path, formats::Shape shape, Dtype dtype)
    : file_(formats::OutputFile::begin(path)),
      extension_(formats::extension_of(path)),
      tick_shape_(shape.begin() + 1, shape.end()),
      dtype_(dtype) {
  if (extension_ != ".json" && !separator_for(extension_)) {
    file_.append(formats::encode_npy_header(dtype, shape));
  }
}

void TraceFile::append(std::span<const float> values) {
  const std::size_t each = formats::size_of(tick_shape_);
  if (extension_ == ".json") {
    std::string text;
    for (; !values.empty(); values = values.subspan(each)) {
      text += std::exchange(has_ticks_, true) ? ", " : "[";
      text += to_json_text(tensor_of(tick_shape_, values.first(each), dtype_));
    }
    return file_.append(formats::as_bytes(text));
  }
  const verify::Tensor rows = tensor_of({values.size() / each, each}, values, dtype_);
  if (const std::optional<char> separator = separator_for(extension_)) {
    file_.append(formats::as_bytes(to_rows(rows, *separator)));
  } else {
    file_.append(rows.bytes());
  }
}

formats::OutputFile TraceFile::finish() && {
  if (extension_ == ".json") file_.append(formats::as_bytes("]\n"));
  file_.finish();
  return std::move(file_);
}

}  // namespace myelin::cli
