// Loads, stores and atomics, and how undefined bytes pass through memory.
#include <algorithm>
#include <cstring>
#include <type_traits>

#include "sim/machine/execute.hpp"

namespace myelin::sim {
namespace {

static_assert(std::endian::native == std::endian::little, "a device's bytes are used as they lie");

/// Calls `action` with a zero of the unsigned type that has this many bytes.
template <class Action>
void with_word(std::uint32_t bytes, const Action& action) {
  if (bytes == 1) return action(std::uint8_t{});
  if (bytes == 2) return action(std::uint16_t{});
  if (bytes == 4) return action(std::uint32_t{});
  action(std::uint64_t{});
}

template <class Word>
Word get(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

template <class Word>
void put(void* to, Word word) {
  std::memcpy(to, &word, sizeof word);
}

template <class Word>
std::uint64_t widen(Word word, bool is_signed) {
  using Signed = std::make_signed_t<Word>;
  return is_signed ? static_cast<std::uint64_t>(std::int64_t{static_cast<Signed>(word)}) : word;
}

template <class Word>
constexpr Word kDefinedWord =
    static_cast<Word>(kAllBits / 0xff * static_cast<unsigned>(Shadow::Defined));

template <class Word>
bool is_defined(const Shadow* shadow, std::size_t at) {
  return shadow == nullptr || get<Word>(shadow + at) == kDefinedWord<Word>;
}

std::uint64_t undefined_bits(const Shadow* shadow, std::size_t bytes) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes; ++i) {
    // A byte in flight has a report of its own.
    if (shadow[i] == Shadow::Unwritten || shadow[i] == Shadow::Tainted) {
      bits |= std::uint64_t{0xff} << 8 * i;
    }
  }
  return bits;
}

/// One operation's access, located and told to the observers.
class Transfer {
 public:
  Transfer(Launch& launch, Warp& warp, const Op& op, LaneMask lanes, std::size_t bytes,
           Access::Kind kind)
      : launch_(launch), warp_(warp), op_(op), bytes_(static_cast<std::uint32_t>(bytes)) {
    const Reference reference{op.inputs[0], op.offset, op.space, bytes_, bytes_, kind};
    locate(launch, warp, op, reference, lanes, located_);
    tell_observers(launch, warp, op, reference, located_);
  }

  std::byte* data(unsigned lane) const { return located_.data[lane]; }

  /// The undefined bits of the word that lies `at` bytes into a lane's access.
  template <class Word>
  Word read_shadow(unsigned lane, std::size_t at) const {
    if (is_defined<Word>(located_.shadow[lane], at)) return 0;
    check_not_in_flight(launch_, warp_, lane, op_, located_, bytes_);
    return static_cast<Word>(undefined_bits(located_.shadow[lane] + at, sizeof(Word)));
  }

  template <class Word>
  void write_shadow(unsigned lane, std::size_t at, Word undefined) const {
    Shadow* shadow = located_.shadow[lane];
    if (shadow == nullptr) return;
    if (has_lane(located_.shared, lane) && !is_defined<Word>(shadow, at)) {
      check_not_in_flight(launch_, warp_, lane, op_, located_, bytes_);
    }
    put(shadow + at, kDefinedWord<Word>);
    if (undefined != 0) mark_tainted(lane, shadow + at, undefined);
  }

  /// The lanes of a register that leave undefined bits in memory. Those of a shuffle are reported
  /// at once instead, since memory does not keep where they came from.
  LaneMask tainting_lanes(const Register& source) const {
    if (source.tainted == 0 || !is_shuffled(source)) return source.tainted;
    launch_.require_defined(warp_, op_, source, located_.global, "a stored value");
    return source.tainted & ~located_.global;
  }

 private:
  void mark_tainted(unsigned lane, Shadow* shadow, std::uint64_t undefined) const {
    for (; undefined != 0; undefined >>= 8, ++shadow) {
      if ((undefined & 0xff) != 0) *shadow = Shadow::Tainted;
    }
    if (!has_lane(located_.global, lane)) return;
    GlobalMemory::Entry* entry = launch_.memory.find(located_.addresses[lane]);
    if (entry->tainted_at.site != op_.site) entry->tainted_at = launch_.place(warp_, lane, op_);
  }

  Launch& launch_;
  Warp& warp_;
  const Op& op_;
  std::uint32_t bytes_;
  Located located_;
};

}  // namespace

void load_parameter(const Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  with_word(op.bytes, [&]<class Word>(Word) {
    const std::byte* next = launch.parameters.data.data() + op.offset;
    for (const Slot slot : op.outputs) {
      write(warp.registers[slot], in_all_lanes(widen(get<Word>(next), op.is_signed)), lanes);
      next += sizeof(Word);
    }
  });
}

void load(Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  const Transfer transfer(launch, warp, op, lanes, op.bytes * op.outputs.size(),
                          Access::Kind::Read);
  warp.polled |= op.order != Order::Weak;
  const bool is_signed = op.is_signed;
  with_word(op.bytes, [&]<class Word>(Word) {
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
      Register& output = warp.registers[op.outputs[i]];
      const std::size_t at = i * sizeof(Word);
      output.tainted &= ~lanes;
      for (const unsigned lane : EachLane{lanes}) {
        output.value[lane] = widen(get<Word>(transfer.data(lane) + at), is_signed);
      }
      if (!launch.config.checks) continue;
      for (const unsigned lane : EachLane{lanes}) {
        output.taint(lane, widen(transfer.read_shadow<Word>(lane, at), is_signed), &op);
      }
    }
  });
}

void store(Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  const std::size_t count = op.inputs.size() - 1;
  const Transfer transfer(launch, warp, op, lanes, op.bytes * count, Access::Kind::Write);
  with_word(op.bytes, [&]<class Word>(Word) {
    bool changed = false;
    for (std::size_t i = 0; i < count; ++i) {
      const Register& input = launch.read(warp, op.inputs[i + 1]);
      const std::size_t at = i * sizeof(Word);
      for (const unsigned lane : EachLane{lanes}) {
        const auto word = static_cast<Word>(input.value[lane]);
        changed |= get<Word>(transfer.data(lane) + at) != word;
        put(transfer.data(lane) + at, word);
      }
      if (!launch.config.checks) continue;
      const LaneMask tainting = transfer.tainting_lanes(input);
      for (const unsigned lane : EachLane{lanes}) {
        transfer.write_shadow(
            lane, at, static_cast<Word>(has_lane(tainting, lane) ? input.undefined[lane] : 0));
      }
    }
    launch.progressed |= changed;
  });
}

void atomic(Launch& launch, Warp& warp, const Op& op, LaneMask lanes) {
  const Transfer transfer(launch, warp, op, lanes, op.bytes, Access::Kind::Atomic);
  const Register& b = launch.read(warp, op.inputs[1]);
  const Register& c = launch.read(warp, op.inputs.back());
  const LaneMask tainting = transfer.tainting_lanes(b) | c.tainted;
  Register result;
  with_word(op.bytes, [&]<class Word>(Word) {
    for (const unsigned lane : EachLane{lanes}) {
      const Word old = get<Word>(transfer.data(lane));
      const Word old_undefined = transfer.read_shadow<Word>(lane, 0);
      const auto updated = static_cast<Word>(op.combine(old, b.value[lane], c.value[lane]));
      // The bits that differ when the undefined ones are flipped: none of the old, for an exch.
      Word undefined = 0;
      if (old_undefined != 0 || has_lane(tainting, lane)) {
        undefined = updated ^ static_cast<Word>(op.combine(old ^ old_undefined,
                                                           b.value[lane] ^ b.undefined_in(lane),
                                                           c.value[lane] ^ c.undefined_in(lane)));
      }
      put(transfer.data(lane), updated);
      transfer.write_shadow(lane, 0, undefined);
      result.value[lane] = old;
      result.taint(lane, old_undefined, &op);
      (updated != old ? launch.progressed : warp.polled) = true;
    }
  });
  if (!op.outputs.empty()) write(warp.registers[op.outputs[0]], result, lanes);
}

void load_matrix(Launch& launch, Warp& warp, const Op& op) {
  // Each of 8 lanes names a row of 8 halves, and each lane gets two halves of each matrix.
  constexpr unsigned kRows = 8;
  using Half = std::uint16_t;
  const LaneMask naming = kAllLanes >> (kWarpSize - kRows * op.outputs.size());
  const Transfer transfer(launch, warp, op, naming, kRows * sizeof(Half), Access::Kind::Read);
  for (unsigned matrix = 0; matrix < op.outputs.size(); ++matrix) {
    Register& output = warp.registers[op.outputs[matrix]];
    output.tainted = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      std::uint64_t value = 0;
      std::uint64_t undefined = 0;
      for (unsigned half = 0; half < 2; ++half) {
        unsigned row = lane / 4;
        unsigned column = lane % 4 * 2 + half;
        if (op.transposed) std::swap(row, column);
        const unsigned owner = matrix * kRows + row;
        const std::size_t at = column * sizeof(Half);
        value |= std::uint64_t{get<Half>(transfer.data(owner) + at)} << 16 * half;
        undefined |= std::uint64_t{transfer.read_shadow<Half>(owner, at)} << 16 * half;
      }
      output.value[lane] = value;
      output.taint(lane, undefined, &op);
    }
  }
}

}  // namespace myelin::sim
