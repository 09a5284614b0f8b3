// Spikenaut's models: a folder of .mem files with Q8.8 numbers. These throw FormatError.
#pragma once

#include <filesystem>
#include <span>

#include "formats/input_file.hpp"
#include "formats/spiking/graph.hpp"

namespace myelin::formats {

/// Words of four hex digits, each a signed code that is worth code / 256.
std::vector<float> parse_mem(InputFile& file);

struct MemModel {
  /// For messages.
  std::string folder;
  std::vector<float> weights;
  std::vector<float> thresholds;
  std::vector<float> decays;
  /// May be empty.
  std::vector<float> output_weights;
};

/// Whether this is a folder, or is named .mem.
bool names_mem_model(const std::filesystem::path& path);

/// The files that a model is read from, given their folder or one of them.
std::vector<std::filesystem::path> mem_files(const std::filesystem::path& path);
MemModel read_mem_model(const std::filesystem::path& path);

/// With `default_neurons` the neurons are lif_step's own. `bias` has a current for each neuron, or
/// is empty.
Graph mem_graph(const MemModel& model, bool default_neurons, std::span<const float> bias);

}  // namespace myelin::formats
