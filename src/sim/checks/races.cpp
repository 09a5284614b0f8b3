#include "sim/checks/races.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <deque>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sim/checks/history.hpp"
#include "sim/checks/lanes.hpp"
#include "sim/checks/ordering.hpp"
#include "sim/checks/shadow.hpp"

namespace myelin::sim {
namespace checks {
namespace {

/// A clock has this many columns before those of ended blocks are used again.
constexpr unsigned kFreshColumns = 512;
constexpr std::size_t kHeldReadsAWarp = 128;

std::string hex(std::uint64_t value) {
  std::array<char, 16> digits = {};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr;
  return "0x" + std::string(digits.data(), end);
}

std::string name_of(Use use) {
  return std::string(is_strong(use) ? "strong " : "") + (writes(use) ? "write" : "read");
}

/// The first and last of a run of lanes that read one address stand for those between them.
LaneMask lanes_to_check(const Access& access) {
  if (access.kind != Access::Kind::Read) return access.lanes;
  LaneMask same_as_next = 0;
  for (unsigned lane = 0; lane + 1 < kWarpSize; ++lane) {
    same_as_next |= LaneMask{access.addresses[lane] == access.addresses[lane + 1]} << lane;
  }
  same_as_next &= access.lanes & access.lanes >> 1;
  return access.lanes & ~(same_as_next & same_as_next << 1);
}

class RaceDetector final : public Observer {
 public:
  explicit RaceDetector(Reports& reports) : reports_(reports) {}

  void on_free(std::uint64_t address, std::size_t bytes) override {
    if (bytes != 0) history_.forget(address, address + bytes);
  }

  void on_transfer(const Work& work, std::uint64_t address, std::size_t bytes,
                   bool writes) override {
    if (bytes == 0) return;
    const Use use = writes ? Use::Write : Use::Read;
    if (const auto* earlier = history_.race_with(work, address, address + bytes, use)) {
      report_stream_race({work.name}, use, address, *earlier);
    }
    history_.add({address, address + bytes, use, std::make_shared<const Work>(work)});
  }

  void on_launch_begin(const Work& work, const LaunchShape& shape) override {
    work_ = std::make_shared<const Work>(work);
    shape_ = shape;
    warps_ = static_cast<unsigned>((shape.block.count() + kWarpSize - 1) / kWarpSize);
    runs_alone_ = history_.is_all_before(work);
    now_ = 0;
    columns_ = 0;
  }

  void on_launch_end() override {
    global_.for_each_run([&](std::uint64_t begin, std::uint64_t end, const Touch& first) {
      history_.add({begin, end, first.use, work_, first.site,
                    shape_.grid.place_of(first.stamp.block),
                    shape_.block.place_of(first.stamp.thread)});
    });
    global_.clear();
    blocks_.clear();
    device_flags_.clear();
    free_columns_.clear();
    reported_.clear();
  }

  void on_block_begin(std::uint64_t block, std::size_t /*shared_bytes*/) override {
    unsigned first_column = columns_;
    if (columns_ < kFreshColumns || free_columns_.empty()) {
      columns_ += warps_;
    } else {
      first_column = free_columns_.front();
      free_columns_.pop_front();
    }
    blocks_.emplace(block, Block{BlockOrder(block, warps_, first_column, device_flags_), {}, {}});
  }

  void on_block_end(std::uint64_t block) override {
    free_columns_.push_back(blocks_.at(block).order.first_column());
    blocks_.erase(block);
  }

  void on_access(const Access& access) override {
    Block& block = blocks_.at(access.warp.block);
    const Use use = use_of(access);
    ++now_;
    if (access.shared && use == Use::Read && block.shared.empty() &&
        block.held_reads.size() < kHeldReadsAWarp * warps_) {
      block.held_reads.push_back(
          {now_, &access.site, access.warp, access.lanes, access.bytes, access.addresses});
      return;
    }
    if (access.shared) note_held_reads(block);
    if (is_strong(use)) order_to_change(block).acquire(access);
    check_launch(now_, access, use, block);
    if (!access.shared && !runs_alone_) check_streams(access, use, block);
    if (is_strong(use)) block.order.release(now_, access);
  }

  void on_fence(WarpId warp, LaneMask /*lanes*/, Scope scope) override {
    order_to_change(blocks_.at(warp.block)).fence(now_, warp.warp, scope);
  }

  void on_warp_barrier(WarpId warp, LaneMask lanes) override {
    order_to_change(blocks_.at(warp.block)).warp_barrier(now_, warp.warp, lanes);
  }

  void on_barrier(std::uint64_t index, std::uint32_t arrived, std::uint32_t waited) override {
    Block& block = blocks_.at(index);
    if (static_cast<unsigned>(std::popcount(arrived & waited)) == warps_) {
      block.shared.clear();
      block.held_reads.clear();
    }
    order_to_change(block).barrier(now_, arrived, waited);
  }

 private:
  struct HeldRead {
    Time time;
    const Site* site;
    WarpId warp;
    LaneMask lanes;
    std::uint32_t bytes;
    Lanes addresses;
  };

  struct Block {
    BlockOrder order;
    Shadow shared;
    /// Between two barriers, a tiled kernel often only reads shared memory. Such reads cannot race,
    /// so they wait here, and cost nothing more if the barrier comes before any write.
    std::vector<HeldRead> held_reads;
  };

  void note_held_reads(Block& block) {
    for (const HeldRead& read : block.held_reads) {
      check_launch(
          read.time,
          {*read.site, read.warp, read.lanes, read.addresses, read.bytes, true, Access::Kind::Read},
          Use::Read, block);
    }
    block.held_reads.clear();
  }

  /// Held reads must be judged by the order in which they were made.
  BlockOrder& order_to_change(Block& block) {
    note_held_reads(block);
    return block.order;
  }

  void check_launch(Time time, const Access& access, Use use, Block& block) {
    Shadow& shadow = access.shared ? block.shared : global_;
    const bool is_atomic = access.kind == Access::Kind::Atomic;
    for_each_bit(lanes_to_check(access), [&](unsigned lane) {
      const Touch touch = {block.order.stamp(time, access.warp.warp, lane), &access.site, use};
      const std::uint64_t address = access.addresses[lane];
      if (const auto earlier = shadow.add(address, access.bytes, touch, is_atomic, block.order)) {
        report_race(access.shared, address, touch, *earlier);
      }
    });
  }

  void check_streams(const Access& access, Use use, const Block& block) {
    for_each_bit(access.lanes, [&](unsigned lane) {
      const std::uint64_t address = access.addresses[lane];
      const auto* earlier = history_.race_with(*work_, address, address + access.bytes, use);
      if (earlier == nullptr || !is_new(Report::Kind::StreamRace, &access.site, earlier->site)) {
        return;
      }
      const Touch touch = {block.order.stamp(now_, access.warp.warp, lane), &access.site, use};
      report_stream_race(place_of(touch), use, address, *earlier);
    });
  }

  /// Spares the wording of a report for each of the many threads that one fault hits.
  bool is_new(Report::Kind kind, const Site* later, const Site* earlier) {
    return reported_.emplace(kind, later, earlier).second;
  }

  Place place_of(const Touch& touch) const {
    return {work_->name, shape_.grid.place_of(touch.stamp.block),
            shape_.block.place_of(touch.stamp.thread), touch.site};
  }

  void report_race(bool shared, std::uint64_t address, const Touch& later, const Touch& earlier) {
    const auto kind = shared ? Report::Kind::SharedRace : Report::Kind::GlobalRace;
    if (!is_new(kind, later.site, earlier.site)) return;
    reports_.add({kind,
                  "nothing orders a " + name_of(later.use) + " at " +
                      (shared ? "shared offset " : "address ") + hex(address) +
                      " after another thread's " + name_of(earlier.use),
                  {place_of(later), place_of(earlier)}});
  }

  void report_stream_race(Place later, Use use, std::uint64_t address,
                          const History::Range& earlier) {
    std::string message = "no event orders a " + name_of(use) + " at address " +
                          hex(std::max(address, earlier.begin)) + " after another stream's " +
                          name_of(earlier.use);
    if (earlier.site != nullptr) message += " of a range that starts at the second place";
    reports_.add(
        {Report::Kind::StreamRace,
         std::move(message),
         {std::move(later), {earlier.work->name, earlier.block, earlier.thread, earlier.site}}});
  }

  Reports& reports_;
  History history_;

  // The running launch.
  std::shared_ptr<const Work> work_;
  LaunchShape shape_;
  unsigned warps_ = 0;
  bool runs_alone_ = true;
  Time now_ = 0;
  Shadow global_;
  Flags device_flags_;
  std::unordered_map<std::uint64_t, Block> blocks_;
  unsigned columns_ = 0;
  std::deque<unsigned> free_columns_;
  std::set<std::tuple<Report::Kind, const Site*, const Site*>> reported_;
};

}  // namespace
}  // namespace checks

std::unique_ptr<Observer> make_race_detector(Reports& reports) {
  return std::make_unique<checks::RaceDetector>(reports);
}

}  // namespace myelin::sim
