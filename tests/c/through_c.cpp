// The C++ calls on a stream, written once more over the C interface. The op list's cases link to
// these in place of the library's, so every case tests C too.
#include "through_c.hpp"

#include <myelin/myelin.hpp>

#include "to_c.hpp"

namespace myelin {
namespace {

std::size_t calls = 0;

template <class Function, class... Arguments>
void call(Function function, Arguments&&... arguments) {
  ++calls;
  if (function(test::to_c(arguments)...) != MYELIN_OK)
    throw std::runtime_error(myelin_last_message());
}

}  // namespace

std::size_t test::calls_through_c() { return calls; }

void pack_binary(Stream& stream, View<const std::uint8_t> values, View<std::uint32_t> words) {
  call(myelin_pack_binary, stream, values, words);
}

void unpack_binary(Stream& stream, View<const std::uint32_t> words, std::size_t count,
                   View<std::uint8_t> values) {
  call(myelin_unpack_binary, stream, words, count, values);
}

void pack_ternary(Stream& stream, View<const std::int8_t> values, std::size_t rows,
                  std::size_t columns, View<std::uint32_t> words) {
  call(myelin_pack_ternary, stream, values, rows, columns, words);
}

void unpack_ternary(Stream& stream, View<const std::uint32_t> words, std::size_t rows,
                    std::size_t columns, View<std::int8_t> values) {
  call(myelin_unpack_ternary, stream, words, rows, columns, values);
}

void ternary_quantize(Stream& stream, View<const float> weights, const TernaryShape& shape,
                      View<std::uint32_t> words, View<float> scales) {
  call(myelin_ternary_quantize, stream, weights, shape, words, scales);
}

void ternary_gemv(Stream& stream, const TernaryWeights& weights, View<const float> x, View<float> y,
                  TernaryMode mode) {
  call(myelin_ternary_gemv, stream, weights, x, y, mode);
}

void ternary_gemm(Stream& stream, const TernaryWeights& weights, View<const float> x,
                  std::size_t batch, View<float> y, TernaryMode mode) {
  call(myelin_ternary_gemm, stream, weights, x, batch, y, mode);
}

void ternary_gemv(Stream& stream, const TernaryWeights& weights, View<const std::int8_t> x,
                  View<const float> x_scales, View<float> y, TernaryMode mode) {
  call(myelin_ternary_gemv_i8, stream, weights, x, x_scales, y, mode);
}

void ternary_gemm(Stream& stream, const TernaryWeights& weights, View<const std::int8_t> x,
                  View<const float> x_scales, std::size_t batch, View<float> y, TernaryMode mode) {
  call(myelin_ternary_gemm_i8, stream, weights, x, x_scales, batch, y, mode);
}

void cosine_batched(Stream& stream, View<const float> queries, View<const float> keys,
                    const CosineShape& shape, View<float> scores) {
  call(myelin_cosine_batched, stream, queries, keys, shape, scores);
}

void cosine_top_k(Stream& stream, View<const float> queries, View<const float> keys,
                  const CosineShape& shape, std::int64_t k, View<std::int32_t> indices,
                  View<float> scores, View<float> all_scores) {
  call(myelin_cosine_top_k, stream, queries, keys, shape, k, indices, scores, all_scores);
}

void cosine_top_k(Stream& stream, const CosineIndex& index, View<const float> queries,
                  std::size_t query_count, std::int64_t k, View<std::int32_t> indices,
                  View<float> scores, View<float> all_scores) {
  call(myelin_cosine_top_k_indexed, stream, index, queries, query_count, k, indices, scores,
       all_scores);
}

void cosine_bounds(Stream& stream, const CosineIndex& index, View<const float> queries,
                   std::size_t query_count, View<float> bounds) {
  call(myelin_cosine_bounds, stream, index, queries, query_count, bounds);
}

void softmax(Stream& stream, View<const float> x, const ScoreShape& shape, View<float> y) {
  call(myelin_softmax, stream, x, shape, y);
}

void routing_top_k(Stream& stream, View<const float> scores, const ScoreShape& shape, std::size_t k,
                   View<std::int32_t> indices, View<float> probabilities) {
  call(myelin_routing_top_k, stream, scores, shape, k, indices, probabilities);
}

void routing_entropy(Stream& stream, View<const float> scores, const ScoreShape& shape,
                     View<float> sum, View<float> max, View<float> entropies) {
  call(myelin_routing_entropy, stream, scores, shape, sum, max, entropies);
}

void adjusted_argmax(Stream& stream, View<const float> state, View<const float> adaptation,
                     float scale, View<std::uint32_t> index, View<float> score) {
  call(myelin_adjusted_argmax, stream, state, adaptation, scale, index, score);
}

void fused_routing(Stream& stream, View<const float> scores, View<const float> bias,
                   float bias_scale, const ScoreShape& shape, std::size_t k,
                   View<const float> state, View<const float> adaptation, float scale,
                   const RoutingOutputs& outputs) {
  call(myelin_fused_routing, stream, scores, bias, bias_scale, shape, k, state, adaptation, scale,
       outputs);
}

void neuro_bias_logits(Stream& stream, View<const float> logits, View<const float> bias,
                       float scale, View<float> biased) {
  call(myelin_neuro_bias_logits, stream, logits, bias, scale, biased);
}

void membrane_dvdt(Stream& stream, View<const float> previous, View<const float> now, float dt,
                   View<float> sum, View<float> max) {
  call(myelin_membrane_dvdt, stream, previous, now, dt, sum, max);
}

void poisson_encode(Stream& stream, View<const float> rates, const RunShape& shape,
                    const PoissonStream& random, View<std::uint32_t> spikes) {
  call(myelin_poisson_encode, stream, rates, shape, random, spikes);
}

void lif_step(Stream& stream, const DeviceLif& lif, View<const float> currents,
              const RunShape& shape, const DeviceNeuronState& state,
              const DeviceRecording& recording) {
  call(myelin_lif_step, stream, lif, currents, shape, state, recording);
}

void lif_step_weighted(Stream& stream, const DeviceLif& lif, const Synapses& synapses,
                       const DeviceSignal& input, const RunShape& shape,
                       const DeviceNeuronState& state, const DeviceRecording& recording) {
  call(myelin_lif_step_weighted, stream, lif, synapses, input, shape, state, recording);
}

void lif_step_recurrent(Stream& stream, const DeviceLif& lif, const Synapses& synapses,
                        View<const float> currents, const RunShape& shape,
                        const DeviceNeuronState& state, const DeviceRecording& recording) {
  call(myelin_lif_step_recurrent, stream, lif, synapses, currents, shape, state, recording);
}

void gif_step(Stream& stream, const Gif& gif, const Synapses& synapses, const DeviceSignal& input,
              View<const float> currents, const RunShape& shape, const DeviceNeuronState& state,
              const DeviceRecording& recording) {
  call(myelin_gif_step, stream, gif, synapses, input, currents, shape, state, recording);
}

void synaptic_current(Stream& stream, const Synapses& synapses, const DeviceSignal& input,
                      std::size_t rows, View<const float> bias, View<float> currents) {
  call(myelin_synaptic_current, stream, synapses, input, rows, bias, currents);
}

void spike_conv2d(Stream& stream, const Convolution& convolution, View<const float> weights,
                  const DeviceSignal& input, std::size_t rows, View<const float> bias,
                  View<float> currents) {
  call(myelin_spike_conv2d, stream, convolution, weights, input, rows, bias, currents);
}

void spike_pool2d(Stream& stream, const ImageWindows& windows, Pooling pooling,
                  const DeviceSignal& input, std::size_t rows, View<float> pooled) {
  call(myelin_spike_pool2d, stream, windows, pooling, input, rows, pooled);
}

void scale_signal(Stream& stream, const DevicePerNeuron& scale, const DeviceSignal& input,
                  const RunShape& shape, View<const float> addend, View<float> scaled) {
  call(myelin_scale_signal, stream, scale, input, shape, addend, scaled);
}

void spike_rate(Stream& stream, float alpha, const DeviceSignal& input, const RunShape& shape,
                View<float> rates) {
  call(myelin_spike_rate, stream, alpha, input, shape, rates);
}

void count_spikes(Stream& stream, const DeviceSignal& input, const RunShape& shape,
                  View<std::uint64_t> totals) {
  call(myelin_count_spikes, stream, input, shape, totals);
}

void reset_membrane(Stream& stream, View<float> membrane, float value) {
  call(myelin_reset_membrane, stream, membrane, value);
}

void stdp(Stream& stream, const StdpRule& rule, float dt, Synapses& synapses,
          const DeviceStdpSide& pre, const DeviceStdpSide& post) {
  call(myelin_stdp, stream, rule, dt, synapses, pre, post);
}

void sat_initialize(Stream& stream, std::size_t variables, const SatWalkers& walkers,
                    std::uint32_t attempt, View<std::uint32_t> assignments) {
  call(myelin_sat_initialize, stream, variables, walkers, attempt, assignments);
}

void sat_step(Stream& stream, const SatFormula& formula, const SatWalkers& walkers,
              const SatFlips& flips, View<const std::uint32_t> from, const SatWalkViews& to) {
  call(myelin_sat_step, stream, formula, walkers, flips, from, to);
}

void sat_scores(Stream& stream, const SatFormula& formula, View<const std::uint32_t> assignments,
                std::size_t walkers, View<std::int32_t> scores, View<std::uint8_t> flags) {
  call(myelin_sat_scores, stream, formula, assignments, walkers, scores, flags);
}

void sat_check(Stream& stream, View<const std::int32_t> scores, View<std::uint8_t> solved) {
  call(myelin_sat_check, stream, scores, solved);
}

void sat_best(Stream& stream, View<const std::int32_t> scores, View<std::int32_t> score,
              View<std::int32_t> walker) {
  call(myelin_sat_best, stream, scores, score, walker);
}

void sat_extract(Stream& stream, View<const std::uint32_t> assignments, std::size_t variables,
                 std::size_t walkers, View<const std::int32_t> walker, View<std::uint8_t> values) {
  call(myelin_sat_extract, stream, assignments, variables, walkers, walker, values);
}

void matmul(Stream& stream, View<const float> a, View<const float> b, const MatmulShape& shape,
            View<float> c) {
  call(myelin_matmul, stream, a, b, shape, c);
}

void rms_norm(Stream& stream, View<const float> x, View<const float> weights,
              const NormShape& shape, float epsilon, View<float> y) {
  call(myelin_rms_norm, stream, x, weights, shape.rows, shape.columns, epsilon, y);
}

void rope(Stream& stream, View<const float> x, View<const std::uint32_t> positions,
          View<const std::uint64_t> frequencies, const RopeShape& shape, View<float> y) {
  call(myelin_rope, stream, x, positions, frequencies, shape, y);
}

void silu(Stream& stream, View<const float> x, View<float> y) { call(myelin_silu, stream, x, y); }

void add(Stream& stream, View<const float> a, View<const float> b, View<float> y) {
  call(myelin_add, stream, a, b, y);
}

void mul(Stream& stream, View<const float> a, View<const float> b, View<float> y) {
  call(myelin_mul, stream, a, b, y);
}

void kv_cache_write(Stream& stream, View<const float> k, View<const float> v,
                    View<const std::uint32_t> lengths, const KvShape& shape, std::size_t tokens,
                    View<std::uint16_t> k_cache, View<std::uint16_t> v_cache) {
  call(myelin_kv_cache_write, stream, k, v, lengths, shape, tokens, k_cache, v_cache);
}

void kv_cache_read(Stream& stream, View<const std::uint16_t> k_cache,
                   View<const std::uint16_t> v_cache, View<const std::uint32_t> lengths,
                   const KvShape& shape, std::size_t tokens, View<float> k, View<float> v) {
  call(myelin_kv_cache_read, stream, k_cache, v_cache, lengths, shape, tokens, k, v);
}

void attention(Stream& stream, View<const float> q, View<const std::uint16_t> k_cache,
               View<const std::uint16_t> v_cache, View<const std::uint32_t> lengths,
               const AttentionShape& shape, View<float> y) {
  call(myelin_attention, stream, q, k_cache, v_cache, lengths, shape, y);
}

void Synapses::copy_weights(Stream& stream, View<float> weights) const {
  call(myelin_synapses_copy_weights, stream, *this, weights);
}

namespace detail {

void sort(Stream& stream, const Items& items, const Results& sorted, unsigned key_bits) {
  call(myelin_sort, stream, items, sorted, key_bits);
}

void sort_pairs(Stream& stream, const Items& keys, View<const std::uint32_t> values,
                const Results& sorted_keys, View<std::uint32_t> sorted_values, unsigned key_bits) {
  call(myelin_sort_pairs, stream, keys, values, sorted_keys, sorted_values, key_bits);
}

void reduce(Stream& stream, Reduction reduction, const Items& x, const Results& result) {
  constexpr std::array kFunctions{myelin_reduce_sum, myelin_reduce_min, myelin_reduce_max,
                                  myelin_argmin_of_records};
  call(kFunctions.at(static_cast<std::size_t>(reduction)), stream, x, result);
}

void argmin_of_pairs(Stream& stream, const Items& keys, View<const std::uint32_t> values,
                     const Results& key, View<std::uint32_t> value) {
  call(myelin_argmin_by_key, stream, keys, values, key, value);
}

void scan(Stream& stream, bool inclusive, const Items& x, const Results& y) {
  call(inclusive ? myelin_inclusive_scan : myelin_exclusive_scan, stream, x, y);
}

void mask(Stream& stream, const Items& x, bool of_values, const Predicate<std::uint32_t>& predicate,
          View<std::uint32_t> mask) {
  call(of_values ? myelin_value_mask : myelin_predicate_mask, stream, x, predicate, mask);
}

void compact(Stream& stream, const Items& x, View<const std::uint32_t> mask, const Results& kept,
             View<std::uint32_t> count) {
  call(myelin_compact, stream, x, mask, kept, count);
}

void histogram(Stream& stream, const Items& x, std::size_t bins, View<std::uint32_t> counts) {
  call(myelin_histogram, stream, x, bins, counts);
}

void histogram_even(Stream& stream, const Items& x, const EvenBins<std::uint32_t>& bins,
                    View<std::uint32_t> counts) {
  call(myelin_histogram_even, stream, x, bins.count, myelin_number{bins.lower},
       myelin_number{bins.upper}, counts);
}

void encode_runs(Stream& stream, const Items& x, const Results& values, View<std::uint32_t> lengths,
                 View<std::uint32_t> count) {
  call(myelin_run_length_encode, stream, x, values, lengths, count);
}

}  // namespace detail
}  // namespace myelin
