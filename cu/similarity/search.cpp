// Cuts a search into rounds.
#include "cu/similarity/round.hpp"

namespace myelin::cu {
namespace {

// Variant 1 forces small rounds. Those after it force a shape of the scan kernel.
constexpr int kSmallRounds = 1;

class Rounds {
 public:
  Rounds(const Launch& on, const ops::CosineInputs& in, const std::byte* filter, std::size_t k)
      : on_(on),
        in_(in),
        filter_(filter),
        most_(on.variant == kSmallRounds ? bits::kSmallRound : bits::kRound),
        parts_(ops::SearchWorkspace::of(in.shape, k, most_)) {}

  const bits::Round& most() const { return most_; }

  /// Calls `body` with each round and its first query. A query meets the keys in rising order.
  template <class Body>
  void for_each(const Body& body) const {
    for (std::size_t query = 0; query < in_.shape.queries; query += most_.queries) {
      for (std::size_t key = 0; key < in_.shape.keys; key += most_.keys) {
        body(round_at(query, key), query);
      }
    }
  }

  void scan(const Round& round) const {
    const auto layout = ops::FilterLayout::of(in_.shape.keys, in_.shape.dim);
    const Filter filter{
        reinterpret_cast<const uint4*>(filter_) + round.first_key * layout.planes,
        reinterpret_cast<const float2*>(filter_ + layout.terms) + round.first_key,
        reinterpret_cast<const float2*>(filter_ + layout.errors) + round.first_key / kGroupKeys,
        reinterpret_cast<const float*>(filter_ + layout.centre),
        static_cast<unsigned>(layout.planes),
        static_cast<unsigned>(layout.steps())};
    if (round.first_key == 0) launch_split_queries(on_, round, filter);
    launch_scan(on_, round, filter,
                on_.variant > kSmallRounds ? on_.variant - kSmallRounds - 1
                                           : best_scan_shape(round.query_count));
  }

 private:
  template <class T>
  T* part(std::size_t offset) const {
    return reinterpret_cast<T*>(on_.workspace + offset);
  }

  Round round_at(std::size_t query, std::size_t key) const {
    const std::size_t keys = std::min(in_.shape.keys - key, most_.keys);
    return {
        .queries = in_.queries + query * in_.shape.dim,
        .keys = in_.keys + key * in_.shape.dim,
        .dim = in_.shape.dim,
        .query_count = static_cast<unsigned>(std::min(in_.shape.queries - query, most_.queries)),
        .key_count = static_cast<unsigned>(keys),
        .first_key = static_cast<unsigned>(key),
        .group_count = static_cast<unsigned>(ceil_div(keys, kGroupKeys)),
        .query_codes = part<uint4>(0),
        .query_terms = part<QueryTerms>(parts_.terms),
        .firsts = part<std::uint32_t>(parts_.firsts),
        .others = part<uint2>(parts_.others),
        .row_groups = static_cast<unsigned>(parts_.groups),
        .row_candidates = static_cast<unsigned>(parts_.candidates),
        .lists = part<std::uint32_t>(parts_.lists),
        .list_lengths = part<std::uint32_t>(parts_.list_lengths),
        .floors = part<uint2>(parts_.floors),
        .floods = part<std::uint32_t>(parts_.floods)};
  }

  const Launch& on_;
  const ops::CosineInputs& in_;
  const std::byte* filter_;
  bits::Round most_;
  ops::SearchWorkspace parts_;
};

}  // namespace

void launch(const Launch& on, const ops::CosineTopK& op) {
  const Rounds rounds(on, op.in, op.filter, op.k);
  const std::size_t filled = std::min(op.k, op.in.shape.keys);
  const std::size_t most_slots = rounds.most().slots;
  for (std::size_t first = 0; first < filled; first += most_slots) {
    const std::size_t count = std::min(filled - first, most_slots);
    const std::size_t buckets = std::max(2 * count, rounds.most().least_buckets);
    rounds.for_each([&](Round round, std::size_t query) {
      const Slots slots{.indices = op.indices + query * op.k + first,
                        .scores = op.scores + query * op.k + first,
                        .k = op.k,
                        .count = static_cast<unsigned>(count),
                        .buckets = std::min(static_cast<unsigned>(buckets), round.group_count),
                        .batch = static_cast<unsigned>(most_slots),
                        .follow_others = first == 0 ? 0U : 1U};
      // Upper bounds cannot tell which keys come below those that are already chosen.
      if (op.filter != nullptr && first == 0) {
        rounds.scan(round);
        launch_list_seeds(on, round, slots);
        launch_score_lists(on, round);
        launch_list_candidates(on, round, slots);
        launch_score_lists(on, round);
      } else {
        round.floods = nullptr;
      }
      launch_score_groups(on, round, slots);
      launch_fill_slots(on, round, slots);
    });
  }
  if (filled < op.k) launch_empty_slots(on, op);
}

bool needs_workspace(const ops::CosineTopK& op, int /*variant*/) { return op.in.shape.keys != 0; }
int variants(OpSet<ops::CosineTopK> /*op*/) { return kSmallRounds; }

void launch(const Launch& on, const ops::CosineBounds& op) {
  const Rounds rounds(on, op.in, op.filter, 0);
  const std::size_t row = op.in.shape.keys;
  rounds.for_each([&](const Round& round, std::size_t query) {
    rounds.scan(round);
    launch_spread_bounds(on, round, op.bounds + query * row + round.first_key, row);
  });
}

bool needs_workspace(const ops::CosineBounds& /*op*/, int /*variant*/) { return true; }
int variants(OpSet<ops::CosineBounds> /*op*/) { return kSmallRounds + scan_shapes(); }

KernelList similarity_kernels() {
  KernelList kernels;
  list_prepare_kernels(kernels);
  list_scan_kernels(kernels);
  list_score_kernels(kernels);
  list_select_kernels(kernels);
  return kernels;
}

}  // namespace myelin::cu
