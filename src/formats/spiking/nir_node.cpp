// The fields of each type of NIR node.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "formats/error.hpp"
#include "formats/spiking/nir.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

/// Of a window's taps, stride, padding and dilation.
constexpr std::int64_t kLongestStep = 4096;
constexpr std::int64_t kMostAxes = 64;

class NodeReader {
 public:
  NodeReader(const Entry& group, Node& node, std::string_view file)
      : group_(group), node_(node), file_(file) {}

  void input() {
    node_.declared = sizes("shape");
    if (node_.declared.empty()) node_.declared = {1};
  }
  void output() {
    if (has("shape")) node_.declared = sizes("shape");
  }
  void flatten() {
    if (has("input_type")) node_.declared = sizes("input_type");
    node_.first_flat_axis = integer("start_dim", 1, -kMostAxes, kMostAxes);
    node_.last_flat_axis = integer("end_dim", -1, -kMostAxes, kMostAxes);
  }

  void linear() { read_weights(2); }
  void affine() {
    read_weights(2);
    read_bias();
  }
  void scale() { parameter("scale"); }

  void integrate_and_fire() {
    parameter("r");
    // An infinite threshold is how some exporters turn spikes off.
    parameter("v_threshold", std::numeric_limits<double>::infinity());
    if (has("v_reset")) parameter("v_reset");
  }
  void leaky_integrator() {
    parameter("r");
    parameter("v_leak");
    time_constant("tau");
  }
  void leaky_integrate_and_fire() {
    integrate_and_fire();
    leaky_integrator();
  }
  void current_based() {
    integrate_and_fire();
    parameter("v_leak");
    time_constant("tau_mem");
    time_constant("tau_syn");
    if (has("w_in")) parameter("w_in");
  }

  void convolution() {
    read_weights(4);
    if (has("bias")) read_bias();
    const Shape& weights = node_.weight_shape;
    Convolution& result = node_.convolution;
    result.filters = weights[0];
    result.groups = integer("groups", 1, 1, kMaxNodeSize);
    if (result.filters % result.groups != 0) {
      fail("groups", "does not divide its " + counted(result.filters, "filter"));
    }
    ImageWindows& windows = result.windows;
    windows = {weights[1] * result.groups, {.taps = weights[2]}, {.taps = weights[3]}};
    read_pair("stride", &WindowAxis::stride, 1);
    read_pair("dilation", &WindowAxis::dilation, 1);
    read_padding();
    if (!has("input_shape")) return;
    read_pair("input_shape", &WindowAxis::size, 1, kMaxNodeSize);
    node_.declared = {windows.channels, windows.y.size, windows.x.size};
  }

  void pooling() {
    numbers("kernel_size");
    read_pair("kernel_size", &WindowAxis::taps, 1);
    ImageWindows& windows = node_.convolution.windows;
    for (WindowAxis* axis : {&windows.y, &windows.x}) axis->stride = axis->taps;
    read_pair("stride", &WindowAxis::stride, 1);
    read_padding();
  }

 private:
  [[noreturn]] void fail(const std::string& field, const std::string& problem) const {
    refuse_node(file_, node_, "its " + in_quotes(field) + ' ' + problem);
  }

  bool has(const std::string& field) const { return group_.find(field) != nullptr; }

  const Entry& numbers(const std::string& field) const {
    const Entry* entry = group_.find(field);
    if (entry == nullptr) fail(field, "is missing");
    if (entry->kind != EntryKind::Float32 && entry->kind != EntryKind::Float64) {
      fail(field, "does not hold real numbers");
    }
    return *entry;
  }

  template <class T>
  std::vector<T> values(const std::string& field,
                        double largest = std::numeric_limits<float>::max()) const {
    const Entry& entry = numbers(field);
    if (entry.size() == 0) fail(field, "is empty");
    std::vector<T> result(entry.size());
    for (std::size_t i = 0; i < result.size(); ++i) {
      const double value = entry.number(i);
      if (!(std::abs(value) <= largest)) {
        fail(field, (std::isnan(value) ? "is NaN" : "is past the range of float32") +
                        (" at element " + std::to_string(i)));
      }
      result[i] = static_cast<T>(value);
    }
    return result;
  }

  std::vector<std::int64_t> integers(const std::string& field, std::int64_t least,
                                     std::int64_t most) const {
    const Entry& entry = numbers(field);
    if (entry.size() > kMostAxes) fail(field, "has more than 64 numbers");
    std::vector<std::int64_t> result;
    for (std::size_t i = 0; i < entry.size(); ++i) {
      const double value = entry.number(i);
      if (value != std::trunc(value) || value < least || value > most) {
        fail(field, "must hold whole numbers from " + std::to_string(least) + " to " +
                        std::to_string(most));
      }
      result.push_back(static_cast<std::int64_t>(value));
    }
    return result;
  }

  std::int64_t integer(const std::string& field, std::int64_t usual, std::int64_t least,
                       std::int64_t most) const {
    if (!has(field)) return usual;
    const std::vector<std::int64_t> list = integers(field, least, most);
    if (list.size() != 1) fail(field, "must be one number");
    return list.front();
  }

  Shape sizes(const std::string& field) const {
    const std::vector<std::int64_t> list = integers(field, 1, kMaxNodeSize);
    return {list.begin(), list.end()};
  }

  const Parameter& parameter(const std::string& field,
                             double largest = std::numeric_limits<float>::max()) {
    return node_.parameters[field] = {numbers(field).shape, values<double>(field, largest)};
  }

  void time_constant(const std::string& field) {
    const Parameter& tau = parameter(field, std::numeric_limits<double>::infinity());
    if (std::ranges::min(tau.values) <= 0) fail(field, "must be above 0");
  }

  void read_weights(std::size_t rank) {
    node_.weights = values<float>("weight");
    Shape& shape = node_.weight_shape = numbers("weight").shape;
    while (shape.size() > rank && shape.front() == 1) shape.erase(shape.begin());
    if (shape.size() == rank) return;
    fail("weight", "is " + shape_text(shape) + ", but must have " + counted(rank, "dimension"));
  }

  void read_bias() {
    const std::size_t due = node_.weight_shape.front();
    std::vector<float>& bias = node_.bias = values<float>("bias");
    if (bias.size() == 1) bias = std::vector(due, bias.front());
    if (bias.size() == due) return;
    fail("bias", "has " + counted(bias.size(), "value") + " for " + counted(due, "output"));
  }

  /// One number for both axes, or y and then x. An absent field changes nothing.
  void read_pair(const std::string& field, std::size_t WindowAxis::* part, std::int64_t least,
                 std::int64_t most = kLongestStep) {
    if (!has(field)) return;
    const std::vector<std::int64_t> list = integers(field, least, most);
    if (list.size() != 1 && list.size() != 2) fail(field, "must be one number or two");
    node_.convolution.windows.y.*part = list.front();
    node_.convolution.windows.x.*part = list.back();
  }

  void read_padding() {
    const Entry* padding = group_.find("padding");
    if (padding == nullptr || padding->texts.size() != 1) {
      read_pair("padding", &WindowAxis::pad_before, 0);
      read_pair("padding", &WindowAxis::pad_after, 0);
      return;
    }
    const std::string_view word = padding->texts.front();
    if (word == "valid") return;
    if (word != "same") fail("padding", "is " + in_quotes(word) + ", not 'same' or 'valid'");
    for (WindowAxis* axis : {&node_.convolution.windows.y, &node_.convolution.windows.x}) {
      if (axis->stride != 1) fail("padding", "is 'same', which needs a stride of 1");
      const std::size_t both = (axis->taps - 1) * axis->dilation;
      axis->pad_before = both / 2;
      axis->pad_after = both - both / 2;
    }
  }

  const Entry& group_;
  Node& node_;
  std::string_view file_;
};

struct NodeType {
  std::string_view name;
  NodeKind kind;
  void (NodeReader::*read)();
};

constexpr std::array<NodeType, 13> kTypes = {{
    {"Input", NodeKind::Input, &NodeReader::input},
    {"Output", NodeKind::Output, &NodeReader::output},
    {"Affine", NodeKind::Dense, &NodeReader::affine},
    {"Linear", NodeKind::Dense, &NodeReader::linear},
    {"Scale", NodeKind::Scale, &NodeReader::scale},
    {"LIF", NodeKind::Neurons, &NodeReader::leaky_integrate_and_fire},
    {"CubaLIF", NodeKind::Neurons, &NodeReader::current_based},
    {"IF", NodeKind::Neurons, &NodeReader::integrate_and_fire},
    {"LI", NodeKind::Neurons, &NodeReader::leaky_integrator},
    {"Conv2d", NodeKind::Convolution, &NodeReader::convolution},
    {"SumPool2d", NodeKind::Pooling, &NodeReader::pooling},
    {"AvgPool2d", NodeKind::Pooling, &NodeReader::pooling},
    {"Flatten", NodeKind::Flatten, &NodeReader::flatten},
}};

}  // namespace

Node read_nir_node(const Entry& group, std::string name, std::string type, std::string_view file) {
  const auto* known = std::ranges::find(kTypes, type, &NodeType::name);
  if (known == kTypes.end()) {
    std::string message = "the node " + in_quotes(name) + " has the type " + in_quotes(type) +
                          ", which is not supported; these are: ";
    for (const NodeType& each : kTypes) message.append(each.name).append(", ");
    throw FormatError(file, message + "NIRGraph");
  }
  Node node{std::move(name), std::move(type), known->kind};
  NodeReader reader(group, node, file);
  (reader.*known->read)();
  return node;
}

}  // namespace myelin::formats
