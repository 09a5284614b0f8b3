// Shapes flow from the Inputs. Exporters differ in sizes of 1 and in what they flatten, so those
// are let pass; anything that would reorder or drop elements is refused.
#include <algorithm>

#include "formats/spiking/graph.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

bool broadcasts(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](std::size_t own, std::size_t due) { return own == 1 || own == due; });
}

class ShapeRule {
 public:
  ShapeRule(Node& node, const Node& source, std::string_view file)
      : node_(node), source_(source), file_(file) {}

  Shape output() {
    switch (node_.kind) {
      case NodeKind::Flatten:
        return flattened(as_declared());
      case NodeKind::Dense:
        require_fit({node_.weight_shape[1]});
        return {node_.weight_shape[0]};
      case NodeKind::Convolution:
      case NodeKind::Pooling:
        return windowed();
      case NodeKind::Scale:
      case NodeKind::Neurons:
        return elementwise();
      default:
        return as_declared();
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& expectation) const {
    refuse_node(
        file_, node_,
        expectation + ", but " + in_quotes(source_.name) + " gives " + shape_text(source_.shape));
  }

  void require_fit(const Shape& shape) const {
    if (!is_same_layout(shape, source_.shape)) refuse("it takes " + shape_text(shape));
  }

  Shape as_declared() const {
    if (node_.declared.empty()) return source_.shape;
    require_fit(node_.declared);
    return node_.declared;
  }

  Shape flattened(Shape shape) const {
    const auto rank = std::ssize(shape);
    const std::int64_t first = node_.first_flat_axis + (node_.first_flat_axis < 0 ? rank : 0);
    const std::int64_t last = node_.last_flat_axis + (node_.last_flat_axis < 0 ? rank : 0);
    // PyTorch's axes count a batch, so its Flatten of a flat input starts just past the end.
    if (first == rank && node_.last_flat_axis == -1) return shape;
    if (first < 0 || first > last || last >= rank) {
      refuse("it flattens axes " + std::to_string(node_.first_flat_axis) + " to " +
             std::to_string(node_.last_flat_axis));
    }
    shape[first] = size_of({shape.begin() + first, shape.begin() + last + 1});
    shape.erase(shape.begin() + first + 1, shape.begin() + last + 1);
    return shape;
  }

  Shape elementwise() const {
    Shape shape = source_.shape;
    for (const auto& [name, parameter] : node_.parameters) {
      const bool is_richer = squeezed(parameter.shape).size() > squeezed(shape).size();
      if (is_richer && is_same_layout(parameter.shape, shape)) shape = parameter.shape;
    }
    for (const auto& [name, parameter] : node_.parameters) {
      if (parameter.values.size() == 1 || is_same_layout(parameter.shape, shape) ||
          broadcasts(parameter.shape, shape)) {
        continue;
      }
      refuse("its " + in_quotes(name) + " is " + shape_text(parameter.shape));
    }
    return shape;
  }

  Shape image() const {
    if (!node_.declared.empty()) return as_declared();
    Shape shape = source_.shape;
    while (shape.size() > 3 && shape.front() == 1) shape.erase(shape.begin());
    if (shape.size() == 2) shape.insert(shape.begin(), 1);
    if (shape.size() != 3) refuse("it takes [channels, height, width]");
    return shape;
  }

  Shape windowed() {
    const Shape shape = image();
    Convolution& convolution = node_.convolution;
    ImageWindows& windows = convolution.windows;
    const bool pools = node_.kind == NodeKind::Pooling;
    if (!pools && windows.channels != shape[0]) {
      refuse("it takes " + counted(windows.channels, "channel"));
    }
    windows.channels = shape[0];
    windows.y.size = shape[1];
    windows.x.size = shape[2];
    if (windows.y.outputs() == 0 || windows.x.outputs() == 0) {
      refuse("it needs an image as large as its window");
    }
    return {pools ? shape[0] : convolution.filters, windows.y.outputs(), windows.x.outputs()};
  }

  Node& node_;
  const Node& source_;
  std::string_view file_;
};

/// Edges that add up must agree with the first.
void check_sources(const std::vector<Node>& nodes, const Node& node, std::string_view file) {
  for (const auto* list : {&node.sources, &node.delayed_sources}) {
    for (const std::size_t source : *list) {
      const Node& first = nodes[node.sources.front()];
      const Node& other = nodes[source];
      if (is_same_layout(first.shape, other.shape)) continue;
      refuse_node(file, node,
                  "it cannot add " + shape_text(first.shape) + " from " + in_quotes(first.name) +
                      " and " + shape_text(other.shape) + " from " + in_quotes(other.name));
    }
  }
}

}  // namespace

std::size_t size_of(const Shape& shape) {
  constexpr std::size_t kMost = std::size_t{1} << 62;
  std::size_t product = 1;
  for (const std::size_t size : shape) {
    product = size != 0 && product > kMost / size ? kMost : product * size;
  }
  return product;
}

bool is_same_layout(const Shape& a, const Shape& b) {
  const Shape first = squeezed(a);
  const Shape second = squeezed(b);
  return first == second || (size_of(a) == size_of(b) && (first.size() < 2 || second.size() < 2));
}

std::vector<double> broadcast(const Parameter& parameter, const Shape& shape) {
  const std::size_t size = size_of(shape);
  if (parameter.values.size() == size) return parameter.values;
  std::vector<double> values(size, parameter.values.front());
  if (parameter.values.size() == 1) return values;
  for (std::size_t i = 0; i < size; ++i) {
    std::size_t rest = i;
    std::size_t index = 0;
    std::size_t stride = 1;
    auto due = shape.rbegin();
    for (auto own = parameter.shape.rbegin(); own != parameter.shape.rend(); ++own, ++due) {
      index += rest % *due % *own * stride;
      rest /= *due;
      stride *= *own;
    }
    values[i] = parameter.values[index];
  }
  return values;
}

void infer_shapes(std::vector<Node>& nodes, std::string_view file) {
  constexpr std::size_t kMostInAll = 16 * kMaxNodeSize;
  std::size_t in_all = 0;
  for (Node& node : nodes) {
    node.shape = node.kind == NodeKind::Input
                     ? node.declared
                     : ShapeRule(node, nodes[node.sources.front()], file).output();
    in_all += size_of(node.shape);
    if (size_of(node.shape) > kMaxNodeSize || in_all > kMostInAll) {
      refuse_node(file, node,
                  "its output is " + shape_text(node.shape) +
                      "; the limit is 2^24 elements for a node, and 2^28 for all");
    }
  }
  for (const Node& node : nodes) check_sources(nodes, node, file);
}

}  // namespace myelin::formats
