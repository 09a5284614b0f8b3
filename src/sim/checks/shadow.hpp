// The accesses to a memory space that a later one in the same launch could still race with.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/checks/ordering.hpp"
#include "sim/checks/use.hpp"

namespace myelin::sim::checks {

/// One thread's access.
struct Touch {
  Stamp stamp;
  const Site* site;
  Use use;
};

/// Takes room only for the pages and bytes that were touched.
class Shadow {
 public:
  /// Notes an aligned access by a thread of `order`'s block, and returns one that it races with.
  std::optional<Touch> add(std::uint64_t address, std::uint32_t bytes, const Touch& touch,
                           bool is_atomic, const BlockOrder& order);

  /// Gets each longest run of bytes of one use, and an access to its first byte.
  using RunVisitor = std::function<void(std::uint64_t begin, std::uint64_t end, const Touch&)>;
  void for_each_run(const RunVisitor& visit) const;

  bool empty() const { return pages_.empty(); }
  void clear();

 private:
  static constexpr unsigned kCellBytes = 8;
  static constexpr unsigned kPageCells = 512;
  static constexpr unsigned kChunkRecords = 1024;

  /// The number of a record. 0 ends a list.
  using Link = std::uint32_t;
  using Page = std::array<Link, kPageCells>;

  struct Record {
    Touch touch;
    Link next;
    /// Bit i is byte i of the cell.
    std::uint8_t bytes;
  };

  using Chunk = std::array<Record, kChunkRecords>;

  Record& at(Link link) const { return (*chunks_[link / kChunkRecords])[link % kChunkRecords]; }
  Link& list_of(std::uint64_t cell);
  void add_to(Link& list, const Record& record, bool is_atomic, const BlockOrder& order);
  const Touch* race_in(Link list, const Record& record, const BlockOrder& order) const;
  bool was_observed(Link list, const Record& write, unsigned thread, const BlockOrder& order) const;
  Link new_record();

  std::map<std::uint64_t, Page> pages_;
  std::uint64_t last_page_number_ = 0;
  Page* last_page_ = nullptr;
  /// Growing copies no record, and clearing keeps the room for the next launch.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  Link last_record_ = 0;
  Link unused_ = 0;
};

}  // namespace myelin::sim::checks
