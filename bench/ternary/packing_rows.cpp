// No library packs these forms, so the peer is the limit itself: a device copy, by bytes moved.
#include <myelin/oracle.hpp>
#include <myelin/ternary.hpp>

#include "bench/gpu.hpp"

namespace myelin::bench {
namespace {

constexpr TernaryShape kShape{14336, 4096};
constexpr std::size_t kCount = kShape.rows * kShape.columns;

/// Inputs and outputs both take turns. `expected` is the oracle's result for the whole input.
template <class In, class Out, class Call>
Timing time_packing(const std::vector<In>& input, const std::vector<Out>& expected,
                    std::size_t more_bytes, const Call& call) {
  const std::size_t bytes = input.size() * sizeof(In) + expected.size() * sizeof(Out) + more_bytes;
  const auto inputs = device_copies(input, copies_past_cache(bytes));
  auto outputs = device_copies(std::vector<Out>(expected.size()), inputs.size());
  Stream stream = gpu_context().create_stream();
  const Timing timing = time_in_graph(stream, bytes, inputs.size(), [&](std::size_t copy) {
    call(stream, inputs[copy].view(), outputs[copy].view());
  });
  require_bits(expected, outputs.back());
  return timing;
}

std::vector<std::int8_t> trits() {
  gpu_context();
  return oracle::Random(1).trits(kCount);
}

std::vector<std::uint8_t> bits() {
  std::vector<std::uint8_t> values;
  for (const std::int8_t trit : trits()) values.push_back(trit != 0 ? 1 : 0);
  return values;
}

void add(const std::string& op, std::function<Timing()> measure) {
  add_row("packing/14336x4096/" + op, std::move(measure));
}

}  // namespace

void add_ternary_packing_rows() {
  add("pack_binary", [] {
    const auto values = bits();
    return time_packing(values, oracle::pack_binary(values), 0,
                        [](Stream& stream, auto in, auto out) { pack_binary(stream, in, out); });
  });
  add("unpack_binary", [] {
    const auto values = bits();
    return time_packing(
        oracle::pack_binary(values), values, 0,
        [](Stream& stream, auto in, auto out) { unpack_binary(stream, in, kCount, out); });
  });
  add("pack_ternary", [] {
    const auto values = trits();
    return time_packing(values, oracle::pack_ternary(values), 0,
                        [](Stream& stream, auto in, auto out) {
                          pack_ternary(stream, in, kShape.rows, kShape.columns, out);
                        });
  });
  add("unpack_ternary", [] {
    const auto values = trits();
    return time_packing(oracle::pack_ternary(values), values, 0,
                        [](Stream& stream, auto in, auto out) {
                          unpack_ternary(stream, in, kShape.rows, kShape.columns, out);
                        });
  });
  add("ternary_quantize", [] {
    auto scales = gpu_context().allocate<float>(kShape.rows * kShape.groups_per_row());
    const auto weights = oracle::Random(1).uniforms(kCount);
    return time_packing(weights, oracle::ternary_quantize(weights, kShape).words,
                        scales.size() * sizeof(float), [&](Stream& stream, auto in, auto out) {
                          ternary_quantize(stream, in, kShape, out, scales);
                        });
  });
  add("device_copy", [] {
    const auto values = trits();
    return time_packing(values, values, 0, [](Stream& stream, auto in, auto out) {
      check(cudaMemcpyAsync(out.data(), in.data(), kCount, cudaMemcpyDeviceToDevice,
                            static_cast<cudaStream_t>(stream.native_handle())));
    });
  });
}

}  // namespace myelin::bench
