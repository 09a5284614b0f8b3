#include "sim/machine/slots.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>
#include <vector>

namespace myelin::sim {
namespace {

struct BasicBlock {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::vector<std::uint32_t> predecessors = {};
};

struct Lifetime {
  std::uint32_t first = kNoSlot;
  std::uint32_t last = 0;
  /// Blocks, in ascending order, that read it before they write it, and that surely write it.
  std::vector<std::uint32_t> readers;
  std::vector<std::uint32_t> writers;

  void cover(std::uint32_t op) {
    first = std::min(first, op);
    last = std::max(last, op);
  }
};

bool is_register(Slot slot) { return (slot & kConstantSlot) == 0; }

std::vector<BasicBlock> find_blocks(std::span<const Op> ops, std::uint32_t entry) {
  std::vector<bool> starts(ops.size() + 1);
  starts[0] = true;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    for (const std::uint32_t target : ops[i].targets) starts[target - entry] = true;
    if (!ops[i].targets.empty() || !falls_through(ops[i])) starts[i + 1] = true;
  }
  std::vector<BasicBlock> blocks;
  std::vector<std::size_t> block_of(ops.size());
  for (std::uint32_t i = 0; i < ops.size(); ++i) {
    if (starts[i]) blocks.push_back({i});
    blocks.back().last = i;
    block_of[i] = blocks.size() - 1;
  }
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    const Op& last = ops[blocks[block].last];
    for (const std::uint32_t target : last.targets) {
      blocks[block_of[target - entry]].predecessors.push_back(block);
    }
    if (falls_through(last) && block + 1 < blocks.size()) {
      blocks[block + 1].predecessors.push_back(block);
    }
  }
  return blocks;
}

void note_uses(const Op& op, std::uint32_t index, std::uint32_t block,
               std::vector<Lifetime>& lifetimes) {
  const auto read = [&](Slot slot) {
    if (!is_register(slot)) return;
    Lifetime& life = lifetimes[slot];
    life.cover(index);
    if (life.writers.empty() || life.writers.back() != block) life.readers.push_back(block);
  };
  read(op.guard);
  for (const Slot slot : op.inputs) read(slot);
  for (const Slot slot : op.outputs) {
    lifetimes[slot].cover(index);
    if (op.guard == kNoSlot) lifetimes[slot].writers.push_back(block);
  }
}

std::vector<Lifetime> find_lifetimes(std::span<const Op> ops, const std::vector<BasicBlock>& blocks,
                                     std::uint32_t registers) {
  std::vector<Lifetime> lifetimes(registers);
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (std::uint32_t i = blocks[block].first; i <= blocks[block].last; ++i) {
      note_uses(ops[i], i, block, lifetimes);
    }
  }
  // Walk back from each read to the writes that reach it.
  std::vector<Slot> visited_for(blocks.size(), kNoSlot);
  for (Slot slot = 0; slot < registers; ++slot) {
    Lifetime& life = lifetimes[slot];
    std::vector<std::uint32_t> pending = std::move(life.readers);
    while (!pending.empty()) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (std::exchange(visited_for[block], slot) == slot) continue;
      life.cover(blocks[block].first);
      for (const std::uint32_t before : blocks[block].predecessors) {
        life.cover(blocks[before].last);
        if (!std::ranges::binary_search(life.writers, before)) {
          pending.push_back(before);
        }
      }
    }
  }
  return lifetimes;
}

}  // namespace

std::uint32_t assign_slots(std::span<Op> ops, std::uint32_t entry, std::uint32_t registers) {
  const std::vector<Lifetime> lifetimes = find_lifetimes(ops, find_blocks(ops, entry), registers);
  std::vector<Slot> by_start(registers);
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::sort(by_start, [&](Slot a, Slot b) {
    return std::pair(lifetimes[a].first, a) < std::pair(lifetimes[b].first, b);
  });

  using Lease = std::pair<std::uint32_t, Slot>;  // The last operation that needs a slot.
  std::priority_queue<Lease, std::vector<Lease>, std::greater<>> leases;
  std::vector<Slot> spare;
  std::vector<Slot> slot_of(registers);
  std::uint32_t slots = 0;
  for (const Slot name : by_start) {
    for (; !leases.empty() && leases.top().first < lifetimes[name].first; leases.pop()) {
      spare.push_back(leases.top().second);
    }
    if (spare.empty()) spare.push_back(slots++);
    slot_of[name] = spare.back();
    spare.pop_back();
    leases.emplace(lifetimes[name].last, slot_of[name]);
  }

  const auto rename = [&](Slot& slot) {
    if (is_register(slot)) slot = slot_of[slot];
  };
  for (Op& op : ops) {
    rename(op.guard);
    for (Slot& slot : op.inputs) rename(slot);
    for (Slot& slot : op.outputs) rename(slot);
  }
  return slots;
}

}  // namespace myelin::sim
