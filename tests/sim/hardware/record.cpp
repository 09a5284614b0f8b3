// sim_record FIXTURE RAW runs the probes on a card. RAW holds every result, for sim_compare.
// sim_record --ptx prints the probes, and needs no card.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "probes.hpp"

namespace myelin::sim::hardware {
namespace {

constexpr std::size_t kProbesPerModule = 64;

void check(cudaError_t error, const std::string& call) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  throw std::runtime_error(call + ": " + cudaGetErrorString(error));
}

using Buffer = std::unique_ptr<void, cudaError_t (*)(void*)>;

Buffer on_device(const Words& words) {
  void* address = nullptr;
  check(cudaMalloc(&address, 8 * words.size()), "cudaMalloc");
  Buffer buffer(address, cudaFree);
  check(cudaMemcpy(address, words.data(), 8 * words.size(), cudaMemcpyHostToDevice), "cudaMemcpy");
  return buffer;
}

std::string run(cudaLibrary_t library, const Probe& probe) {
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library, kernel_name(probe).c_str()), "cudaLibraryGetKernel");
  Words results(kSets * probe.outputs.size());
  const Buffer in_buffer = on_device(operands_of(probe));
  const Buffer out_buffer = on_device(results);
  Parameters parameters{in_buffer.get(), out_buffer.get()};
  std::array<void*, 4> arguments = {static_cast<void*>(&parameters.in),
                                    static_cast<void*>(&parameters.out), &parameters.word,
                                    &parameters.words};
  check(cudaLaunchKernel(kernel, dim3(kBlocks), dim3(kThreads), arguments.data(), 0, nullptr),
        "cudaLaunchKernel");
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  check(cudaMemcpy(results.data(), parameters.out, 8 * results.size(), cudaMemcpyDeviceToHost),
        "cudaMemcpy");
  return canonical_bytes(probe, results);
}

std::vector<std::string> run_module(std::span<const Probe> probes) {
  const std::string text = module_of(probes);
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "cudaLibraryLoadData");
  const std::unique_ptr<CUlib_st, cudaError_t (*)(cudaLibrary_t)> owner(library, cudaLibraryUnload);
  std::vector<std::string> results;
  for (const Probe& probe : probes) results.push_back(run(library, probe));
  return results;
}

/// Returns how many probes were recorded. One that fails does not take its module with it.
std::size_t record(std::span<const Probe> probes, std::ostream& fixture, std::ostream& raw) {
  try {
    const std::vector<std::string> results = run_module(probes);
    for (std::size_t i = 0; i < probes.size(); ++i) {
      fixture << probes[i].name << ' ' << digest_of(results[i]) << '\n';
      raw << probes[i].name << ' ' << results[i].size() << '\n' << results[i];
    }
    return probes.size();
  } catch (const std::runtime_error& error) {
    if (probes.size() == 1) {
      std::cerr << probes[0].name << ": " << error.what() << '\n';
      return 0;
    }
  }
  std::size_t recorded = 0;
  for (const Probe& probe : probes) recorded += record({&probe, 1}, fixture, raw);
  return recorded;
}

int record_all(const std::string& fixture_path, const std::string& raw_path) {
  cudaDeviceProp card{};
  int driver = 0;
  check(cudaSetDevice(0), "cudaSetDevice");
  check(cudaGetDeviceProperties(&card, 0), "cudaGetDeviceProperties");
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  std::ofstream fixture(fixture_path);
  std::ofstream raw(raw_path, std::ios::binary);
  fixture << kFixtureHeader << "\ncard " << card.name << ", sm_" << card.major << card.minor
          << "\ndriver " << driver << '\n';
  const std::vector<Probe> probes = all_probes();
  std::size_t recorded = 0;
  for (std::size_t at = 0; at < probes.size(); at += kProbesPerModule) {
    const std::size_t count = std::min(kProbesPerModule, probes.size() - at);
    recorded += record(std::span(probes).subspan(at, count), fixture, raw);
    if (!fixture.flush()) throw std::runtime_error("cannot write " + fixture_path);
    if (!raw.flush()) throw std::runtime_error("cannot write " + raw_path);
  }
  std::cout << "recorded " << recorded << " of " << probes.size() << " probes on " << card.name
            << '\n';
  return recorded == probes.size() ? 0 : 1;
}

}  // namespace
}  // namespace myelin::sim::hardware

int main(int argc, char** argv) try {
  using namespace myelin::sim::hardware;
  if (argc == 3) return record_all(argv[1], argv[2]);
  if (argc != 2 || std::string_view(argv[1]) != "--ptx") {
    throw std::runtime_error("usage: sim_record FIXTURE RAW, or sim_record --ptx");
  }
  std::cout << module_of(all_probes());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
