// The C form of each C++ argument. Fields go by name, so a change of their order does not compile.
#pragma once

#include <myelin/myelin.h>

#include <type_traits>

#include <myelin/myelin.hpp>

namespace myelin::test {

template <class T>
  requires std::is_arithmetic_v<T> || std::is_same_v<T, myelin_number>
T to_c(T number) {
  return number;
}

template <class Enum>
  requires std::is_enum_v<Enum>
constexpr std::int32_t to_c(Enum value) {
  return static_cast<std::int32_t>(value);
}

static_assert(to_c(TernaryMode::Limbs) == MYELIN_TERNARY_LIMBS);
static_assert(to_c(TernaryMode::Chain) == MYELIN_TERNARY_CHAIN);
static_assert(to_c(TernaryMode::ChainSkipZeros) == MYELIN_TERNARY_CHAIN_SKIP_ZEROS);
static_assert(to_c(ScoreKind::Probabilities) == MYELIN_PROBABILITIES);
static_assert(to_c(ScoreKind::Logits) == MYELIN_LOGITS);
static_assert(to_c(ResetRule::ToValue) == MYELIN_RESET_TO_VALUE);
static_assert(to_c(ResetRule::Subtract) == MYELIN_RESET_SUBTRACT);
static_assert(to_c(ResetRule::SnnTorch) == MYELIN_RESET_SNNTORCH);
static_assert(to_c(Pooling::Sum) == MYELIN_POOL_SUM);
static_assert(to_c(Pooling::Average) == MYELIN_POOL_AVERAGE);
static_assert(to_c(SatRule::ProbSat) == MYELIN_PROBSAT);
static_assert(to_c(SatRule::WalkSat) == MYELIN_WALKSAT);
static_assert(to_c(SatEnd::Solved) == MYELIN_SAT_SOLVED);
static_assert(to_c(SatEnd::FlipLimit) == MYELIN_SAT_FLIP_LIMIT);
static_assert(to_c(SatEnd::TimeLimit) == MYELIN_SAT_TIME_LIMIT);
static_assert(to_c(SatEnd::Stopped) == MYELIN_SAT_STOPPED);
static_assert(to_c(SatEnd::EmptyClause) == MYELIN_SAT_EMPTY_CLAUSE);
static_assert(to_c(detail::NumberType::U32) == MYELIN_U32);
static_assert(to_c(detail::NumberType::I32) == MYELIN_I32);
static_assert(to_c(detail::NumberType::F32) == MYELIN_F32);
static_assert(to_c(Comparison::Equal) == MYELIN_EQUAL);
static_assert(to_c(Comparison::NotEqual) == MYELIN_NOT_EQUAL);
static_assert(to_c(Comparison::Less) == MYELIN_LESS);
static_assert(to_c(Comparison::LessEqual) == MYELIN_LESS_EQUAL);
static_assert(to_c(Comparison::Greater) == MYELIN_GREATER);
static_assert(to_c(Comparison::GreaterEqual) == MYELIN_GREATER_EQUAL);
static_assert(to_c(Comparison::Within) == MYELIN_WITHIN);
static_assert(to_c(MatmulLayout::KByN) == MYELIN_K_BY_N);
static_assert(to_c(MatmulLayout::NByK) == MYELIN_N_BY_K);
static_assert(to_c(RopePairing::Halves) == MYELIN_ROPE_HALVES);
static_assert(to_c(RopePairing::Interleaved) == MYELIN_ROPE_INTERLEAVED);

/// Becomes the array struct that is asked for.
template <class T>
struct AnyArray {
  View<T> view;
  template <class Array>
  operator Array() const {
    return {.data = view.data(), .size = view.size()};
  }
};

template <class T>
AnyArray<T> to_c(View<T> view) {
  return {view};
}

inline myelin_stream* to_c(Stream& object) { return reinterpret_cast<myelin_stream*>(&object); }
inline const myelin_ternary_weights* to_c(const TernaryWeights& object) {
  return reinterpret_cast<const myelin_ternary_weights*>(&object);
}
inline const myelin_cosine_index* to_c(const CosineIndex& object) {
  return reinterpret_cast<const myelin_cosine_index*>(&object);
}
inline const myelin_synapses* to_c(const Synapses& object) {
  return reinterpret_cast<const myelin_synapses*>(&object);
}
inline myelin_synapses* to_c(Synapses& object) {
  return reinterpret_cast<myelin_synapses*>(&object);
}
inline const myelin_sat_formula* to_c(const SatFormula& object) {
  return reinterpret_cast<const myelin_sat_formula*>(&object);
}

inline myelin_ternary_shape to_c(const TernaryShape& given) {
  return {.rows = to_c(given.rows),
          .columns = to_c(given.columns),
          .group_size = to_c(given.group_size)};
}

inline myelin_cosine_shape to_c(const CosineShape& given) {
  return {.queries = to_c(given.queries), .keys = to_c(given.keys), .dim = to_c(given.dim)};
}

inline myelin_score_shape to_c(const ScoreShape& given) {
  return {.rows = to_c(given.rows), .columns = to_c(given.columns), .kind = to_c(given.kind)};
}

inline myelin_routing_outputs to_c(const RoutingOutputs& given) {
  return {.indices = to_c(given.indices),
          .probabilities = to_c(given.probabilities),
          .entropies = to_c(given.entropies),
          .entropy_sum = to_c(given.entropy_sum),
          .entropy_max = to_c(given.entropy_max),
          .winner_index = to_c(given.winner_index),
          .winner_score = to_c(given.winner_score)};
}

inline myelin_run_shape to_c(const RunShape& given) {
  return {.neurons = to_c(given.neurons), .batch = to_c(given.batch), .ticks = to_c(given.ticks)};
}

inline myelin_signal to_c(const DeviceSignal& given) {
  return {.spikes = to_c(given.spikes), .counts = to_c(given.counts), .values = to_c(given.values)};
}

inline myelin_per_neuron to_c(const DevicePerNeuron& given) {
  return {.all = to_c(given.all), .each = to_c(given.each)};
}

inline myelin_lif to_c(const DeviceLif& given) {
  return {.decay = to_c(given.decay),
          .threshold = to_c(given.threshold),
          .reset = to_c(given.reset),
          .gain = to_c(given.gain),
          .bias = to_c(given.bias),
          .reset_rule = to_c(given.rule.reset),
          .refractory_ticks = to_c(given.rule.refractory_ticks),
          .floor = to_c(given.rule.floor),
          .strict = to_c(given.rule.strict),
          .multi_spike = to_c(given.rule.multi_spike)};
}

inline myelin_gif to_c(const Gif& given) {
  return {.decay = to_c(given.decay),
          .gain = to_c(given.gain),
          .threshold = to_c(given.threshold),
          .reset_share = to_c(given.reset_share),
          .adaptation_decay = to_c(given.adaptation_decay),
          .adaptation_current = to_c(given.adaptation_current),
          .adaptation_threshold = to_c(given.adaptation_threshold),
          .refractory_ticks = to_c(given.refractory_ticks)};
}

inline myelin_neuron_state to_c(const DeviceNeuronState& given) {
  return {.membrane = to_c(given.membrane),
          .refractory = to_c(given.refractory),
          .adaptation = to_c(given.adaptation),
          .spikes = to_c(given.spikes)};
}

inline myelin_recording to_c(const DeviceRecording& given) {
  return {.spikes = to_c(given.spikes),
          .counts = to_c(given.counts),
          .membranes = to_c(given.membranes)};
}

inline myelin_poisson_stream to_c(const PoissonStream& given) {
  return {.seed = to_c(given.seed),
          .first_tick = to_c(given.first_tick),
          .first_sample = to_c(given.first_sample)};
}

inline myelin_stdp_rule to_c(const StdpRule& given) {
  return {.potentiation = to_c(given.potentiation),
          .depression = to_c(given.depression),
          .pre_tau = to_c(given.pre_tau),
          .post_tau = to_c(given.post_tau),
          .min_weight = to_c(given.min_weight),
          .max_weight = to_c(given.max_weight)};
}

inline myelin_stdp_side to_c(const DeviceStdpSide& given) {
  return {.spikes = to_c(given.spikes), .traces = to_c(given.traces)};
}

inline myelin_window_axis to_c(const WindowAxis& given) {
  return {.size = to_c(given.size),
          .taps = to_c(given.taps),
          .stride = to_c(given.stride),
          .pad_before = to_c(given.pad_before),
          .pad_after = to_c(given.pad_after),
          .dilation = to_c(given.dilation)};
}

inline myelin_image_windows to_c(const ImageWindows& given) {
  return {.channels = to_c(given.channels), .y = to_c(given.y), .x = to_c(given.x)};
}

inline myelin_convolution to_c(const Convolution& given) {
  return {
      .windows = to_c(given.windows), .filters = to_c(given.filters), .groups = to_c(given.groups)};
}

inline myelin_sat_walkers to_c(const SatWalkers& given) {
  return {.count = to_c(given.count), .seed = to_c(given.seed), .first = to_c(given.first)};
}

inline myelin_sat_flips to_c(const SatFlips& given) {
  return {.first = to_c(given.first), .count = to_c(given.count), .rule = to_c(given.rule)};
}

inline myelin_sat_walk to_c(const SatWalkViews& given) {
  return {.assignments = to_c(given.assignments),
          .scores = to_c(given.scores),
          .lowest_scores = to_c(given.lowest_scores),
          .lowest_flips = to_c(given.lowest_flips)};
}

inline myelin_matmul_shape to_c(const MatmulShape& given) {
  return {.m = to_c(given.m), .k = to_c(given.k), .n = to_c(given.n), .layout = to_c(given.layout)};
}

inline myelin_rope_shape to_c(const RopeShape& given) {
  return {.tokens = to_c(given.tokens),
          .heads = to_c(given.heads),
          .head_size = to_c(given.head_size),
          .pairing = to_c(given.pairing)};
}

inline myelin_kv_shape to_c(const KvShape& given) {
  return {.sequences = to_c(given.sequences),
          .capacity = to_c(given.capacity),
          .kv_heads = to_c(given.kv_heads),
          .head_size = to_c(given.head_size)};
}

inline myelin_attention_shape to_c(const AttentionShape& given) {
  return {.cache = to_c(given.cache), .tokens = to_c(given.tokens), .heads = to_c(given.heads)};
}

inline myelin_items_in to_c(const detail::Items& given) {
  return {.data = given.array.words,
          .size = given.array.size,
          .type = to_c(given.type),
          .records = given.array.words_per_item == 2,
          .count = given.count ? given.count->data() : nullptr};
}

inline myelin_items_out to_c(const detail::Results& given) {
  return {.data = given.words, .size = given.size};
}

inline myelin_predicate to_c(const Predicate<std::uint32_t>& given) {
  return {.comparison = to_c(given.comparison), .operand = {given.operand}, .upper = {given.upper}};
}

}  // namespace myelin::test
