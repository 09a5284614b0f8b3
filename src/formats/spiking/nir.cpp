// A NIR file's nodes and edges, with nested graphs laid flat.
#include "formats/spiking/nir.hpp"

#include "formats/error.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

constexpr std::size_t kMaxEdges = std::size_t{1} << 16;
constexpr std::size_t kLongestName = 1024;
constexpr std::size_t kMostNamesListed = 12;

class Flattener {
 public:
  explicit Flattener(std::string_view file) : file_(file) {}

  Graph read(const Entry& graph) && {
    const std::string type = type_of(graph, "the file's top node");
    if (type != "NIRGraph") fail("it holds a lone " + in_quotes(type) + " node, and no NIRGraph");
    add_graph(graph, "");
    Graph flat{connect_nodes(std::move(nodes_), std::move(edges_), file_)};
    infer_shapes(flat.nodes, file_);
    return flat;
  }

 private:
  /// Where the edges to and from a name go: to a node itself, or to a graph's Input and Output.
  struct Ends {
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> outputs;
  };

  [[noreturn]] void fail(const std::string& problem) const { throw FormatError(file_, problem); }

  std::string type_of(const Entry& node, const std::string& subject) const {
    const Entry* type = node.find("type");
    if (type == nullptr || type->texts.size() != 1) fail(subject + " has no 'type'");
    return std::string(type->texts.front());
  }

  /// `prefix` is empty, or the graph's name and a dot.
  Ends add_graph(const Entry& graph, const std::string& prefix) {
    const std::string subject = prefix.empty()
                                    ? "the graph"
                                    : "the graph " + in_quotes(prefix.substr(0, prefix.size() - 1));
    const Entry* members = graph.find("nodes");
    const Entry* edges = graph.find("edges");
    if (members == nullptr || members->children.empty()) fail(subject + " has no 'nodes'");
    if (edges == nullptr) fail(subject + " has no 'edges'");

    Ends ends;
    for (const Entry& member : members->children) add_member(member, prefix, ends);

    // h5py stores an empty list as floats.
    const bool is_empty = size_of(edges->shape) == 0;
    if (!is_empty && (edges->texts.empty() || edges->shape.size() != 2 || edges->shape[1] != 2)) {
      fail("the 'edges' of " + subject + " are not pairs of names");
    }
    for (std::size_t i = 0; i < edges->texts.size(); i += 2) {
      const std::string_view from = edges->texts[i];
      const std::string_view to = edges->texts[i + 1];
      const std::string edge =
          "the edge " + in_quotes(from) + " -> " + in_quotes(to) + " of " + subject;
      const std::size_t source = end_of(edge, *members, prefix, from, &Ends::outputs);
      edges_.emplace_back(source, end_of(edge, *members, prefix, to, &Ends::inputs));
      if (edges_.size() > kMaxEdges) fail("it has more than 65536 edges");
    }
    return ends;
  }

  void add_member(const Entry& member, const std::string& prefix, Ends& graph) {
    const std::string name = prefix + std::string(member.name);
    const std::string subject = "the node " + in_quotes(name);
    if (name.size() > kLongestName) fail(subject + " has a name of more than 1024 bytes");
    if (names_.size() >= kMaxNodes) fail("it has more than 4096 nodes");
    const auto [place, is_new] = names_.try_emplace(name);
    if (!is_new) fail("two nodes have the name " + in_quotes(name));

    const std::string type = type_of(member, subject);
    if (type == "NIRGraph") {
      place->second = add_graph(member, name + '.');
      return;
    }
    const std::size_t index = nodes_.size();
    place->second = {{index}, {index}};
    Node& node = nodes_.emplace_back(read_nir_node(member, name, type, file_));
    if (node.kind != NodeKind::Input && node.kind != NodeKind::Output) return;
    (node.kind == NodeKind::Input ? graph.inputs : graph.outputs).push_back(index);
    if (!prefix.empty()) node.kind = NodeKind::Port;
  }

  std::size_t end_of(const std::string& edge, const Entry& members, const std::string& prefix,
                     std::string_view name, std::vector<std::size_t> Ends::* side) const {
    const auto found = names_.find(prefix + std::string(name));
    if (found == names_.end()) {
      std::string message = edge + " names " + in_quotes(name) + ", which is not one of its nodes";
      for (std::size_t i = 0; i < members.children.size() && i < kMostNamesListed; ++i) {
        message += (i == 0 ? ": " : ", ") + in_quotes(members.children[i].name);
      }
      fail(message + (members.children.size() > kMostNamesListed ? ", ..." : ""));
    }
    const std::vector<std::size_t>& ends = found->second.*side;
    if (ends.size() == 1) return ends.front();
    fail(edge + " is ambiguous: " + in_quotes(name) + " has " +
         counted(ends.size(), side == &Ends::inputs ? "Input" : "Output") +
         ", so the edge must name one of its nodes, as in " +
         in_quotes(std::string(name) + ".NODE"));
  }

  std::string_view file_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::map<std::string, Ends> names_;
};

}  // namespace

Graph read_nir(const Entry& root, std::string_view file) {
  const Entry* graph = root.find("node");
  if (graph == nullptr) throw FormatError(file, "it is HDF5, but has no NIR graph under 'node'");
  return Flattener(file).read(*graph);
}

}  // namespace myelin::formats
