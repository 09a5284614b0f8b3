#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace myelin::cpu {

/// One query's best keys so far, as a heap in its own output slots with the worst on top. The order
/// is total, so the outcome does not depend on which key comes first.
class BestKeys {
 public:
  struct Entry {
    float score;
    std::int32_t index;
  };

  BestKeys(float* scores, std::int32_t* indices, std::size_t slots)
      : scores_(scores), indices_(indices), slots_(slots) {}

  void clear() const {
    std::fill_n(scores_, slots_, -std::numeric_limits<float>::infinity());
    std::fill_n(indices_, slots_, -1);
  }

  /// No lower score can enter. It never falls, and any thread may ask while another offers.
  float threshold() const { return std::atomic_ref(*scores_).load(std::memory_order_relaxed); }

  /// One thread at a time. NaN beats nothing, and -inf loses its tie with an empty slot's -1.
  void offer(Entry entry) const {
    if (beats(entry, at(0))) replace_top(entry, slots_);
  }

  /// The best first. It is no heap afterwards.
  void sort() const {
    for (std::size_t last = slots_; last-- > 1;) {
      const Entry worst = at(0);
      replace_top(at(last), last);
      put(last, worst);
    }
  }

 private:
  static bool beats(Entry a, Entry b) {
    return a.score > b.score || (a.score == b.score && a.index < b.index);
  }

  Entry at(std::size_t slot) const { return {scores_[slot], indices_[slot]}; }
  void put(std::size_t slot, Entry entry) const {
    std::atomic_ref(scores_[slot]).store(entry.score, std::memory_order_relaxed);
    indices_[slot] = entry.index;
  }

  void replace_top(Entry entry, std::size_t size) const {
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size && beats(at(child), at(child + 1))) ++child;
      if (!beats(entry, at(child))) break;
      put(hole, at(child));
      hole = child;
    }
    put(hole, entry);
  }

  float* scores_;
  std::int32_t* indices_;
  std::size_t slots_;
};

}  // namespace myelin::cpu
