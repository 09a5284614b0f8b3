// Each 8 bits take three dispatches: count the digits, scan the counts, and move the items.
#include "backends/webgpu/primitives/tiles.hpp"

namespace myelin::webgpu {
namespace {

constexpr std::size_t kPlainRound = 2;

// The offsets take the room of the CUDA sort's counts and links.
static_assert(kTile * sizeof(std::uint64_t) >= bits::kLargeSortTile * sizeof(Word));
static_assert(ops::SortWorkspace::kCountWords >= bits::kDigits);

/// Keys and values are written in turn, so they lie apart: each write then fills whole sectors.
ops::Fields<Word> spare_arrays(const ops::SortItems& op, std::byte* workspace) {
  const ops::Fields<Word> records = ops::spare_of(op, workspace);
  return {records.keys, records.values == nullptr ? nullptr : records.keys + op.length.capacity, 1};
}

}  // namespace

void sort_items(const Job& job, const ops::SortItems& op) {
  const std::size_t items = op.length.capacity;
  if (items == 0) return;
  const Tiles tiles(job, op.length, op.type);
  auto* const offsets = reinterpret_cast<Word*>(job.workspace);
  const std::size_t offset_count = bits::kDigits * (tiles.groups() + 1);

  ops::Fields<const Word> from = op.in;
  for (unsigned pass = 0; pass < op.passes(); ++pass) {
    const ops::Fields<Word> to =
        (op.passes() - pass) % 2 == 1 ? op.out : spare_arrays(op, job.workspace);
    const std::vector<Value> parameters{
        {"most_tiles", tiles.groups()}, {"round", job.is_plain ? kPlainRound : kThreads},
        {"key_mask", op.key_mask()},    {"shift", pass * bits::kDigitBits},
        {"stride", from.stride},        {"sorted_stride", to.stride}};
    const Array keys = reads("keys", from.keys, span_of(items, from.stride));
    const Array written = writes("offsets", offsets, offset_count);
    tiles.launch(0, {"primitives/sort_count", {keys, written}, parameters});
    tiles.launch(0, {.file = "primitives/sort_offsets",
                     .arrays = {written},
                     .parameters = parameters,
                     .groups = bits::kDigits});
    tiles.launch(0, {"primitives/sort_move",
                     {keys, reads("values", from.values, span_of(items, from.stride)),
                      reads("offsets", offsets, offset_count),
                      writes("sorted_keys", to.keys, span_of(items, to.stride)),
                      writes("sorted_values", to.values, span_of(items, to.stride))},
                     parameters});
    from = {to.keys, to.values, to.stride};
  }
}

}  // namespace myelin::webgpu
