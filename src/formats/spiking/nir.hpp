// Graphs of the Neuromorphic Intermediate Representation. These throw FormatError.
#pragma once

#include "formats/spiking/graph.hpp"
#include "formats/spiking/tree.hpp"

namespace myelin::formats {

/// From the root of the file's tree. A nested graph's nodes are named "outer.inner".
Graph read_nir(const Entry& root, std::string_view file);

/// One node that is not a graph, with its fields checked.
Node read_nir_node(const Entry& group, std::string name, std::string type, std::string_view file);

}  // namespace myelin::formats
