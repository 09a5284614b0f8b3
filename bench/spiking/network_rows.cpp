// The published N-MNIST network, on its four recordings in turn. torch_network.py times the peers.
#include <cstdlib>

#include <myelin/network.hpp>

#include "bench/gpu.hpp"
#include "formats/npy.hpp"

namespace myelin::bench {
namespace {

namespace fs = std::filesystem;
using Floats = std::vector<float>;

constexpr std::size_t kTicks = 300;
constexpr std::size_t kSide = 34;
constexpr std::size_t kPixels = 2 * kSide * kSide;
constexpr std::size_t kClasses = 10;
constexpr std::size_t kRecordings = 4;

fs::path data_folder() {
  const char* data = std::getenv("MYELIN_DATA");
  if (data == nullptr) throw Skipped("MYELIN_DATA is not set");
  return fs::path(data) / "nir" / "cnn";
}

fs::path recording(std::size_t index, const std::string& ending) {
  return data_folder() / ("nmnist_" + std::to_string(60001 + index) + ending);
}

/// An event is x, y, a polarity bit and 23 bits of microseconds. A tick is a millisecond.
Floats frames_of(const fs::path& path) {
  const formats::InputFile file(path);
  Floats frames(kTicks * kPixels);
  for (auto events = file.source().bytes; events.size() >= 5; events = events.subspan(5)) {
    const auto byte = [&](std::size_t i) { return std::to_integer<std::size_t>(events[i]); };
    const std::size_t tick = ((byte(2) & 127) << 16 | byte(3) << 8 | byte(4)) / 1000;
    if (tick < kTicks)
      ++frames.at(tick * kPixels + (byte(2) / 128 * kSide + byte(1)) * kSide + byte(0));
  }
  return frames;
}

/// ticks x batch x size, from ticks x size for each recording.
template <class Read>
Floats batch_of(std::size_t batch, std::size_t size, const Read& read) {
  Floats all(kTicks * batch * size);
  for (std::size_t index = 0; index < kRecordings; ++index) {
    const Floats one = read(index);
    for (std::size_t tick = 0; tick < kTicks; ++tick) {
      for (std::size_t sample = index; sample < batch; sample += kRecordings) {
        std::copy_n(&one.at(tick * size), size, &all[(tick * batch + sample) * size]);
      }
    }
  }
  return all;
}

Timing time_network(const std::string& rule, const NetworkOptions& options) {
  const Context& context = gpu_context();
  const SpikingModel model(data_folder() / "cnn_sinabs.nir");
  const auto frames = context.upload(batch_of(
      options.batch, kPixels, [](std::size_t i) { return frames_of(recording(i, ".bin")); }));
  auto spikes = context.allocate<float>(kTicks * options.batch * kClasses);
  Network network(context, model, options);
  Stream stream = context.create_stream();
  stream.reserve_workspace(network.workspace_bytes());
  // The frames alone are far larger than any cache.
  const Timing timing = time_in_graph(stream, frames.size() * sizeof(float), 1, [&](std::size_t) {
    network.reset(stream);
    network.run(stream, {{.values = frames}}, kTicks, {{model.outputs().front(), spikes}});
  });
  const auto published = [&](std::size_t i) {
    return formats::NpyArray(recording(i, '.' + rule + "_output.npy")).as<float>();
  };
  require_bits(batch_of(options.batch, kClasses, published), spikes);
  return timing;
}

bool add_network_rows() noexcept {
  add_row("spiking/nmnist/256x300/sinabs/myelin", [] {
    return time_network(
        "sinabs", {.batch = 256, .reset = ResetRule::Subtract, .multi_spike = true, .floor = -1});
  });
  add_row("spiking/nmnist/256x300/single_spike/myelin",
          [] { return time_network("single_spike", {.batch = 256}); });
  return true;
}

// A build without myelin::network leaves this file out, so nothing else may name it.
[[maybe_unused]] const bool kHasRows = add_network_rows();

}  // namespace
}  // namespace myelin::bench
