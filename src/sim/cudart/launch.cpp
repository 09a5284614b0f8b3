#include "sim/cudart/launch.hpp"

#include <algorithm>
#include <cstring>

namespace myelin::sim::cudart {
namespace {

using std::to_string;

std::string text_of(Dim3 size) {
  return to_string(size.x) + " x " + to_string(size.y) + " x " + to_string(size.z);
}

bool fits(Dim3 size, Dim3 largest) {
  return size.x <= largest.x && size.y <= largest.y && size.z <= largest.z && size.count() != 0;
}

void check_limits(Runtime& runtime, const Loaded& loaded, const LaunchShape& shape) {
  const auto refuse = [&](cudaError_t code, const std::string& asked, const std::string& limit) {
    runtime.refuse(
        {Report::Kind::LaunchLimit, asked + ", but the limit is " + limit, {{loaded.facts.name}}},
        code);
  };
  if (!fits(shape.grid, kLargestGrid)) {
    refuse(cudaErrorInvalidConfiguration, "the grid is " + text_of(shape.grid),
           "from 1 to " + text_of(kLargestGrid));
  }
  if (!fits(shape.block, kLargestBlock)) {
    refuse(cudaErrorInvalidConfiguration, "the block is " + text_of(shape.block),
           "from 1 to " + text_of(kLargestBlock));
  }
  const std::size_t threads = shape.block.count();
  if (const std::size_t most = most_threads(loaded.facts); threads > most) {
    refuse(threads > kMostBlockThreads ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue,
           "the block has " + to_string(threads) + " threads", to_string(most));
  }
  const std::size_t shared = shape.dynamic_shared_bytes;
  if (const std::size_t most = most_dynamic_shared_bytes(runtime, loaded); shared > most) {
    refuse(cudaErrorInvalidValue,
           "the launch asks for " + to_string(shared) + " bytes of dynamic shared memory",
           to_string(most));
  }
  if (!shape.cooperative) return;
  const std::size_t most = std::size_t{runtime.device.multiprocessors} *
                           resident_blocks(runtime, loaded, threads, shared);
  if (shape.grid.count() > most) {
    refuse(cudaErrorCooperativeLaunchTooLarge,
           "the cooperative launch has " + to_string(shape.grid.count()) + " blocks",
           to_string(most));
  }
}

std::vector<std::byte> lay_out(const KernelFacts& facts, void** arguments) {
  require(arguments != nullptr || facts.parameters.empty());
  std::vector<std::byte> bytes(facts.parameter_bytes);
  for (const auto& [offset, size] : facts.parameters) {
    require(*arguments != nullptr);
    std::memcpy(bytes.data() + offset, *arguments++, size);
  }
  return bytes;
}

cudaError_t error_of(Outcome outcome) {
  if (outcome == Outcome::Ok) return cudaSuccess;
  if (outcome == Outcome::Assertion) return cudaErrorAssert;
  return outcome == Outcome::Fault ? cudaErrorLaunchFailure : cudaErrorNotSupported;
}

}  // namespace

std::size_t most_dynamic_shared_bytes(const Runtime& runtime, const Loaded& loaded) {
  const auto left_of = [&](std::size_t bytes) {
    return bytes - std::min(bytes, loaded.facts.static_shared_bytes);
  };
  return std::min(
      loaded.function.most_dynamic_shared_bytes.value_or(left_of(kSharedBytesWithoutOptIn)),
      left_of(runtime.device.shared_bytes_per_block));
}

std::size_t most_threads(const KernelFacts& facts) {
  return facts.most_threads != 0 ? facts.most_threads : kMostBlockThreads;
}

unsigned resident_blocks(Runtime& runtime, const Loaded& loaded, std::size_t threads,
                         std::size_t dynamic_shared_bytes) {
  if (threads > most_threads(loaded.facts) ||
      dynamic_shared_bytes > most_dynamic_shared_bytes(runtime, loaded)) {
    return 0;
  }
  const std::size_t by_shared_memory =
      (runtime.device.shared_bytes_per_block + kReservedSharedBytes) /
      (loaded.facts.static_shared_bytes + dynamic_shared_bytes + kReservedSharedBytes);
  return std::min(runtime.machine.resident_blocks(loaded.kernel, threads, dynamic_shared_bytes),
                  static_cast<unsigned>(by_shared_memory));
}

void launch(Runtime& runtime, const void* function, const LaunchShape& shape, void** arguments,
            cudaStream_t stream) {
  const Loaded loaded = runtime.load(function);
  check_limits(runtime, loaded, shape);
  auto run = [&runtime, loaded, shape, bytes = lay_out(loaded.facts, arguments)](const Work& work) {
    if (!std::exchange(loaded.function.launched, true)) runtime.on_first_launch(loaded);
    return error_of(runtime.machine.launch(loaded.kernel, shape, bytes, work));
  };
  runtime.streams.submit(stream, {loaded.facts.name, std::move(run)});
}

}  // namespace myelin::sim::cudart
