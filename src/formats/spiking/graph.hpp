// A spiking network as the readers give it: flat, checked, and in the order in which it runs.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <myelin/spiking_types.hpp>

#include "formats/source.hpp"

namespace myelin::formats {

inline constexpr std::size_t kMaxNodes = 4096;
/// Of one node's output for one sample.
inline constexpr std::size_t kMaxNodeSize = std::size_t{1} << 24;

enum class NodeKind {
  Input,
  Output,
  /// A nested graph's Input or Output.
  Port,
  Flatten,
  Dense,
  Scale,
  Convolution,
  Pooling,
  Neurons,
};

/// One number, or an array that fits a node's shape or broadcasts to it.
struct Parameter {
  Shape shape;
  std::vector<double> values;
};

struct Node {
  std::string name;
  /// NIR's name for it.
  std::string type;
  NodeKind kind = NodeKind::Port;
  /// The shape that the file gives for its input, if it gives one.
  Shape declared = {};

  Shape weight_shape = {};
  std::vector<float> weights = {};
  std::vector<float> bias = {};
  /// By NIR's names. The neurons of .mem files have a "decay" in place of "tau" and "r".
  std::map<std::string, Parameter> parameters = {};
  /// Of pooling too. The image's sizes are known once shapes are.
  Convolution convolution = {};
  std::int64_t first_flat_axis = 0;
  std::int64_t last_flat_axis = -1;

  /// Of its output.
  Shape shape = {};
  /// The nodes whose outputs add up to its input, in this order: those of this tick, and then
  /// those of the last.
  std::vector<std::size_t> sources = {};
  std::vector<std::size_t> delayed_sources = {};
  /// The nodes of a cycle share a stage. Any other has its own.
  std::size_t stage = 0;

  bool has(const std::string& parameter) const { return parameters.contains(parameter); }
  bool fires() const { return has("v_threshold"); }
  /// Whether its output is its input.
  bool passes_on() const {
    return kind == NodeKind::Output || kind == NodeKind::Port || kind == NodeKind::Flatten;
  }
  bool adds_edges() const { return sources.size() + delayed_sources.size() > 1; }
  /// Whether its output is that of its only source.
  bool is_alias() const { return passes_on() && !adds_edges(); }
};

using Edge = std::pair<std::size_t, std::size_t>;

struct Graph {
  /// A node comes after its `sources`, and a stage's nodes lie together.
  std::vector<Node> nodes;
  bool strict = true;
  std::uint32_t refractory_ticks = 0;
};

/// Puts nodes in order, and picks the edges that close cycles. These throw FormatError.
std::vector<Node> connect_nodes(std::vector<Node> nodes, std::vector<Edge> edges,
                                std::string_view file);
/// Gives each connected node its shape, and checks that what it gets fits it.
void infer_shapes(std::vector<Node>& nodes, std::string_view file);

/// Throws a FormatError that names the node.
[[noreturn]] void refuse_node(std::string_view file, const Node& node, const std::string& problem);

/// The product of sizes. It stops at 2^62.
std::size_t size_of(const Shape& shape);
/// Whether arrays of these shapes have their elements in the same order: the shapes are equal but
/// for sizes of 1, or are as large and one of them is flat.
bool is_same_layout(const Shape& a, const Shape& b);
/// One value for each element of `shape`, which the parameter fits.
std::vector<double> broadcast(const Parameter& parameter, const Shape& shape);

}  // namespace myelin::formats
