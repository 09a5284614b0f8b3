// A record is a row of numbers, each in groups of 7 bits. Flags are the lengths of their stretches.
#include "mutation/record.hpp"

#include <algorithm>

namespace myelin::mutation {
namespace {

constexpr unsigned kMore = 0x80;

struct Writer {
  std::string bytes;

  void number(std::uint64_t value) {
    for (; value >= kMore; value >>= 7) bytes += static_cast<char>(value | kMore);
    bytes += static_cast<char>(value);
  }

  void flags(const std::vector<bool>& all) {
    for (auto from = all.begin();;) {
      const auto first = std::find(from, all.end(), true);
      const auto last = std::find(first, all.end(), false);
      number(static_cast<std::uint64_t>(last - first));
      if (first == last) return;
      number(static_cast<std::uint64_t>(first - from));
      from = last;
    }
  }
};

struct Reader {
  std::string_view bytes;
  std::size_t most_flags = 0;
  bool sound = true;

  template <class T>
  void number(T& value) {
    std::uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto group = static_cast<unsigned char>(bytes.front());
      bytes.remove_prefix(1);
      sum |= std::uint64_t{group & ~kMore} << shift;
      if (group >= kMore) continue;
      value = static_cast<T>(sum);
      return;
    }
    sound = false;
  }

  void flags(std::vector<bool>& all) {
    while (sound) {
      std::size_t set = 0;
      std::size_t gap = 0;
      number(set);
      if (set == 0) return;
      number(gap);
      const std::size_t room = most_flags - all.size();
      sound = sound && gap <= room && set <= room - gap;
      if (!sound) return;
      all.insert(all.end(), gap, false);
      all.insert(all.end(), set, true);
    }
  }
};

/// The fields, for reading and for writing.
template <class Coder, class AnyProbe>
void transfer(Coder& coder, AnyProbe& probe) {
  coder.number(probe.input);
  coder.number(probe.run.placement.poison);
  coder.number(probe.run.placement.skew);
  coder.number(probe.run.placement.bare);
  coder.number(probe.run.variant);
  coder.number(probe.run.seed);
  coder.number(probe.instructions);
  coder.number(probe.place);
  coder.number(probe.work.warp_instructions);
  coder.number(probe.work.global_sectors);
  coder.number(probe.work.bank_conflicts);
  coder.flags(probe.reached);
}

}  // namespace

std::string encode(const Record& record) {
  Writer writer;
  writer.flags(record.reach.launched);
  writer.flags(record.reach.lines);
  writer.number(record.probes.size());
  for (const Probe& probe : record.probes) transfer(writer, probe);
  return writer.bytes;
}

std::optional<Record> decode_record(std::string_view bytes, std::size_t cases,
                                    std::size_t most_flags) {
  Reader reader{bytes, most_flags};
  Record record;
  std::size_t count = 0;
  reader.flags(record.reach.launched);
  reader.flags(record.reach.lines);
  reader.number(count);
  while (reader.sound && record.probes.size() < count) {
    transfer(reader, record.probes.emplace_back());
    if (record.probes.back().input >= cases) return std::nullopt;
  }
  if (!reader.sound || !reader.bytes.empty()) return std::nullopt;
  return record;
}

}  // namespace myelin::mutation
