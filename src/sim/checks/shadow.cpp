#include "sim/checks/shadow.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace myelin::sim::checks {
namespace {

/// Grows with the width of the barrier that it would take to order two threads.
unsigned distance(const Stamp& a, const Stamp& b) {
  return a.block != b.block ? ~0U : unsigned{a.thread} ^ b.thread;
}

/// Joins bytes of one use, given in rising order, into runs.
class Run {
 public:
  template <class TouchOf>
  void extend(std::uint64_t address, unsigned bytes, const Shadow::RunVisitor& visit,
              TouchOf touch_of) {
    while (bytes != 0) {
      const unsigned first = std::countr_zero(bytes);
      const unsigned end = first + std::countr_one(bytes >> first);
      if (begin_ == end_ || address + first != end_) {
        finish(visit);
        begin_ = address + first;
        first_ = touch_of(first);
      }
      end_ = address + end;
      bytes &= ~0U << end;
    }
  }

  void finish(const Shadow::RunVisitor& visit) const {
    if (begin_ != end_) visit(begin_, end_, first_);
  }

 private:
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  Touch first_ = {};
};

}  // namespace

std::optional<Touch> Shadow::add(std::uint64_t address, std::uint32_t bytes, const Touch& touch,
                                 bool is_atomic, const BlockOrder& order) {
  const unsigned mask = ((1U << std::min(bytes, kCellBytes)) - 1) << (address % kCellBytes);
  const Record record = {touch, 0, static_cast<std::uint8_t>(mask)};
  std::optional<Touch> race;
  for (std::uint32_t offset = 0; offset < bytes; offset += kCellBytes) {
    Link& list = list_of((address + offset) / kCellBytes);
    if (const Touch* earlier = race_in(list, record, order)) race = *earlier;
    add_to(list, record, is_atomic, order);
  }
  return race;
}

Shadow::Link& Shadow::list_of(std::uint64_t cell) {
  if (last_page_ == nullptr || cell / kPageCells != last_page_number_) {
    last_page_number_ = cell / kPageCells;
    last_page_ = &pages_[last_page_number_];
  }
  return (*last_page_)[cell % kPageCells];
}

const Touch* Shadow::race_in(Link list, const Record& record, const BlockOrder& order) const {
  const unsigned thread = record.touch.stamp.thread;
  for (Link link = list; link != 0; link = at(link).next) {
    const Record& old = at(link);
    if ((old.bytes & record.bytes) != 0 && conflict(old.touch.use, record.touch.use) &&
        !order.knows(thread, old.touch.stamp) && !was_observed(list, old, thread, order)) {
      return &old.touch;
    }
  }
  return nullptr;
}

void Shadow::add_to(Link& list, const Record& record, bool is_atomic, const BlockOrder& order) {
  const Stamp& stamp = record.touch.stamp;
  const Use use = record.touch.use;
  Record* farthest = nullptr;
  for (Link* link = &list; *link != 0;) {
    Record& old = at(*link);
    if ((old.bytes & record.bytes) != 0 && (use == Use::Write || use == old.touch.use)) {
      // What races with a dropped access races with this one too. An atomic has read the strong
      // writes before it, so they are ordered before all that it is.
      if (use == Use::Write || is_atomic || order.knows(stamp.thread, old.touch.stamp)) {
        old.bytes &= ~record.bytes;
      } else if (old.bytes == record.bytes) {
        Record* nearer = &old;
        if (farthest == nullptr ||
            distance(old.touch.stamp, stamp) > distance(farthest->touch.stamp, stamp)) {
          std::swap(farthest, nearer);
        }
        if (nearer != nullptr) nearer->bytes = 0;
      }
    }
    if (old.bytes != 0) {
      link = &old.next;
    } else {
      const Link dropped = std::exchange(*link, old.next);
      old.next = std::exchange(unused_, dropped);
    }
  }
  const Link added = new_record();
  at(added) = {record.touch, std::exchange(list, added), record.bytes};
}

/// A strong write is also ordered before all that follows a strong read which saw it.
bool Shadow::was_observed(Link list, const Record& write, unsigned thread,
                          const BlockOrder& order) const {
  if (write.touch.use != Use::StrongWrite) return false;
  for (Link link = list; link != 0; link = at(link).next) {
    const Record& read = at(link);
    if (read.touch.use == Use::StrongRead && (read.bytes & write.bytes) != 0 &&
        read.touch.stamp.time > write.touch.stamp.time && order.knows(thread, read.touch.stamp)) {
      return true;
    }
  }
  return false;
}

Shadow::Link Shadow::new_record() {
  if (unused_ != 0) return std::exchange(unused_, at(unused_).next);
  if (++last_record_ / kChunkRecords == chunks_.size()) {
    chunks_.push_back(std::make_unique_for_overwrite<Chunk>());
  }
  return last_record_;
}

void Shadow::for_each_run(const RunVisitor& visit) const {
  std::array<Run, kUses> runs;
  const auto add_cell = [&](std::uint64_t cell, Link list) {
    std::array<unsigned, kUses> bytes = {};
    for (Link link = list; link != 0; link = at(link).next) {
      bytes[static_cast<std::size_t>(at(link).touch.use)] |= at(link).bytes;
    }
    for (std::size_t use = 0; use < kUses; ++use) {
      runs[use].extend(cell * kCellBytes, bytes[use], visit, [&](unsigned byte) {
        const Record* record = &at(list);
        while (record->touch.use != static_cast<Use>(use) || (record->bytes >> byte & 1) == 0) {
          record = &at(record->next);
        }
        return record->touch;
      });
    }
  };
  for (const auto& [number, page] : pages_) {
    for (unsigned i = 0; i < kPageCells; ++i) {
      if (page[i] != 0) add_cell(number * kPageCells + i, page[i]);
    }
  }
  for (const Run& run : runs) run.finish(visit);
}

void Shadow::clear() {
  pages_.clear();
  last_page_ = nullptr;
  last_record_ = 0;
  unused_ = 0;
}

}  // namespace myelin::sim::checks
