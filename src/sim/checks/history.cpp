#include "sim/checks/history.hpp"

#include <algorithm>
#include <utility>

namespace myelin::sim::checks {
namespace {

bool is_before(const Work& earlier, const Work& later) {
  return earlier.stream < later.clock.size() &&
         earlier.clock[earlier.stream] <= later.clock[earlier.stream];
}

}  // namespace

void History::cut(Ranges& ranges, std::uint64_t begin, std::uint64_t end) {
  auto at = ranges.upper_bound(begin);
  while (at != ranges.end() && at->second.begin < end) {
    Range& range = at->second;
    if (range.begin < begin) ranges.emplace_hint(at, begin, range)->second.end = begin;
    if (range.end > end) {
      range.begin = end;
      return;
    }
    at = ranges.erase(at);
  }
}

void History::add(Range range) {
  if (range.work->stream >= streams_.size()) streams_.resize(range.work->stream + std::size_t{1});
  Stream& stream = streams_[range.work->stream];
  stream.latest = range.work;
  Ranges& ranges = stream.by_use[static_cast<std::size_t>(range.use)];
  const std::uint64_t end = range.end;
  cut(ranges, range.begin, end);
  ranges.emplace(end, std::move(range));
}

void History::forget(std::uint64_t begin, std::uint64_t end) {
  for (Stream& stream : streams_) {
    for (Ranges& ranges : stream.by_use) cut(ranges, begin, end);
  }
}

bool History::is_all_before(const Work& work) const {
  return std::ranges::all_of(streams_, [&](const Stream& stream) {
    return !stream.latest || is_before(*stream.latest, work);
  });
}

const History::Range* History::race_with(const Work& work, std::uint64_t begin, std::uint64_t end,
                                         Use use) const {
  for (const Stream& stream : streams_) {
    if (!stream.latest || is_before(*stream.latest, work)) continue;
    for (std::size_t other = 0; other < kUses; ++other) {
      if (!conflict(use, static_cast<Use>(other))) continue;
      const Ranges& ranges = stream.by_use[other];
      for (auto at = ranges.upper_bound(begin); at != ranges.end() && at->second.begin < end;
           ++at) {
        if (!is_before(*at->second.work, work)) return &at->second;
      }
    }
  }
  return nullptr;
}

}  // namespace myelin::sim::checks
