// No workgroup may wait for another, so each level of a reduction or a scan is a dispatch.
#include "backends/webgpu/primitives/tiles.hpp"

namespace myelin::webgpu {
namespace {

using ops::NumberType;
using ops::Reduction;

/// kTerms of wgsl/primitives/integer_rows.wgsl.
enum class Terms { Words, Flags, Heads };

/// Hands out the workspace, in whole quads.
class Scratch {
 public:
  explicit Scratch(const Job& job) : next_(reinterpret_cast<Word*>(job.workspace)) {}

  Word* take(std::size_t words) { return std::exchange(next_, next_ + round_up(words, 4)); }

 private:
  Word* next_;
};

/// A kernel takes an array of words as floats.
Array as(NumberType type, Array array) {
  if (type == NumberType::F32) array.element = Array::Element::Float;
  return array;
}

/// Sums, and scans of them. Flags and heads are counted as integers, whatever the items' type.
class Sums {
 public:
  Sums(const Job& job, const ops::Length& length, NumberType type, Terms terms = Terms::Words)
      : tiles(job, length, type),
        type_(terms == Terms::Words ? type : NumberType::U32),
        terms_(terms),
        scratch_(job) {}

  void reduce(unsigned level, const Word* x, Word* result) {
    const std::size_t count = tiles.items_at(level + 1);
    Word* const sums = count == 1 ? result : scratch_.take(count);
    sum_tiles(level, x, sums);
    if (count != 1) reduce(level + 1, sums, result);
  }

  void scan(unsigned level, const Word* x, Word* y, bool inclusive) {
    tiles.launch(level, {.file = is_float() ? "primitives/scan_floats" : "primitives/scan_integers",
                         .arrays = {terms_of(level, x), through_tiles(level, x),
                                    as(type_, writes("y", y, tiles.items_at(level))).in_quads()},
                         .parameters = {{"inclusive", inclusive}},
                         .constants = {constant(level)}});
  }

  /// Queues the inclusive scan of the tiles' sums. One tile needs none.
  Array through_tiles(unsigned level, const Word* x) {
    const std::size_t count = tiles.items_at(level + 1);
    Word* const sums = count == 1 ? nullptr : scratch_.take(count);
    if (sums != nullptr) {
      sum_tiles(level, x, sums);
      scan(level + 1, sums, sums, true);
    }
    return as(type_, reads("through", sums, count));
  }

  Array terms_of(unsigned level, const Word* x) const {
    return as(type_, reads("x", x, tiles.items_at(level))).in_quads();
  }
  Value constant(unsigned level) const { return {"kTerms", level == 0 ? terms_ : Terms::Words}; }

  Tiles tiles;

 private:
  bool is_float() const { return type_ == NumberType::F32; }

  void sum_tiles(unsigned level, const Word* x, Word* sums) const {
    tiles.launch(level, {.file = is_float() ? "primitives/sum_floats" : "primitives/sum_integers",
                         .arrays = {terms_of(level, x),
                                    as(type_, writes("y", sums, tiles.items_at(level + 1)))},
                         .constants = {constant(level)}});
  }

  NumberType type_;
  Terms terms_;
  Scratch scratch_;
};

Word least_of(NumberType type) {
  if (type == NumberType::F32) return 0xFF800000;
  return type == NumberType::I32 ? 0x80000000 : 0;
}

/// Each level gives a number, or for Argmin a record, for each tile.
void select_items(const Job& job, const ops::ReduceItems& op) {
  const Tiles tiles(job, op.length, op.type);
  Scratch scratch(job);
  const bool is_max = op.reduction == Reduction::Max;
  const Value of_none{"of_none", is_max ? least_of(op.type) : ops::greatest_of(op.type)};
  ops::Fields<const Word> in = op.in;
  for (unsigned level = 0; level == 0 || tiles.items_at(level) > 1; ++level) {
    const std::size_t words = span_of(tiles.items_at(level), in.stride);
    const std::size_t count = tiles.items_at(level + 1);
    Word* const keys = count == 1 ? op.out.keys : scratch.take(2 * count);
    Word* const values = count == 1 ? op.out.values : keys + 1;
    if (op.reduction == Reduction::Argmin) {
      tiles.launch(level,
                   {.file = "primitives/argmin",
                    .arrays = {reads("keys", in.keys, words), reads("values", in.values, words),
                               writes("least_keys", keys, span_of(count, 2)),
                               writes("least_values", values, span_of(count, 2))},
                    .parameters = {of_none, {"stride", in.stride}}});
      in = {keys, values, 2};
    } else {
      tiles.launch(level, {.file = "primitives/extreme",
                           .arrays = {reads("x", in.keys, words), writes("y", keys, count)},
                           .parameters = {of_none, {"flip", is_max ? ~0U : 0U}}});
      in = {keys};
    }
  }
}

void reduce_items(const Job& job, const ops::ReduceItems& op) {
  if (op.reduction != Reduction::Sum) return select_items(job, op);
  Sums(job, op.length, op.type).reduce(0, op.in.keys, op.out.keys);
}

void scan_items(const Job& job, const ops::ScanItems& op) {
  Sums(job, op.length, op.type).scan(0, op.x, op.y, op.inclusive != 0);
}

void compact_items(const Job& job, const ops::CompactItems& op) {
  Sums sums(job, op.length, NumberType::U32, Terms::Flags);
  const std::size_t words = op.length.capacity << op.width_bits;
  sums.tiles.launch(
      0, {.file = "primitives/compact",
          .arrays = {sums.terms_of(0, op.mask), sums.through_tiles(0, op.mask),
                     reads("source", op.x, words).in_quads(), writes("kept", op.kept, words),
                     writes("kept_count", op.count, 1)},
          .parameters = {{"has_values", op.width_bits}},
          .constants = {sums.constant(0)}});
}

void encode_runs(const Job& job, const ops::EncodeRuns& op) {
  Sums sums(job, op.length, op.type, Terms::Heads);
  const Array through = sums.through_tiles(0, op.x);
  for (const bool finds_ends : {false, true}) {
    sums.tiles.launch(0, {.file = "primitives/runs",
                          .arrays = {sums.terms_of(0, op.x), through,
                                     writes("values", op.values, op.length.capacity),
                                     writes("lengths", op.lengths, op.length.capacity),
                                     writes("run_count", op.count, 1)},
                          .parameters = {{"finds_ends", finds_ends}},
                          .constants = {sums.constant(0)}});
  }
}

void mask_items(const Job& job, const ops::MaskItems& op) {
  const std::size_t items = op.length.capacity;
  Tiles(job, op.length, op.type)
      .launch(0, {.file = "primitives/mask",
                  .arrays = {reads("x", op.x, span_of(items, op.stride)),
                             writes("mask", op.mask, items)},
                  .parameters = {{"stride", op.stride},
                                 {"first", op.first},
                                 {"span", op.span},
                                 {"inside", op.inside}}});
}

void count_bins(const Job& job, const ops::CountRanges& op, bool has_edges) {
  const ops::CountValues& into = op.into;
  job.launch({.file = "primitives/clear",
              .arrays = {writes("counts", into.counts, into.bins)},
              .parameters = {{"bins", into.bins}},
              .groups = 1});
  Tiles(job, into.length, op.type)
      .launch(0, {.file = "primitives/histogram",
                  .arrays = {reads("x", into.x, into.length.capacity),
                             adds_to("counts", into.counts, into.bins)},
                  .parameters = {{"bins", into.bins}, {"has_edges", has_edges}},
                  .table = op.edges});
}

void count_values(const Job& job, const ops::CountValues& op) { count_bins(job, {op}, false); }
void count_ranges(const Job& job, const ops::CountRanges& op) { count_bins(job, op, true); }

}  // namespace

void add_primitives(detail::OpTable& table) {
  add_op<ops::ReduceItems, reduce_items>(table).needs_workspace = always;
  add_op<ops::ScanItems, scan_items>(table).needs_workspace = always;
  add_op<ops::CompactItems, compact_items>(table).needs_workspace = always;
  add_op<ops::EncodeRuns, encode_runs>(table).needs_workspace = always;
  add_op<ops::SortItems, sort_items>(table).needs_workspace = always;
  add_op<ops::MaskItems, mask_items>(table);
  add_op<ops::CountValues, count_values>(table);
  add_op<ops::CountRanges, count_ranges>(table);
}

}  // namespace myelin::webgpu
