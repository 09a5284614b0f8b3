#include "sim/checks/races.hpp"

#include <string>

#include "events.hpp"
#include "support/catch.hpp"

namespace myelin::sim {
namespace {

using Kind = Access::Kind;

struct Thread {
  WarpId warp;
  unsigned lane;
};

constexpr Thread kFirst = {{0, 0}, 0};
constexpr Thread kNextLane = {{0, 0}, 1};
constexpr Thread kThirdLane = {{0, 0}, 2};
constexpr Thread kNextWarp = {{0, 1}, 0};
constexpr Thread kThirdWarp = {{0, 2}, 0};
constexpr Thread kNextBlock = {{1, 0}, 0};
constexpr Thread kThirdBlock = {{2, 0}, 0};
constexpr std::uint64_t kData = 4096;
constexpr std::uint64_t kFlag = 8192;

/// A launch of three resident blocks of three warps.
struct Launch {
  Launch() { begin({"kernel"}); }

  void begin(const Work& work) const {
    detector->on_launch_begin(work, {{3}, {48, 2}});
    for (unsigned block = 0; block < 3; ++block) detector->on_block_begin(block, 0);
  }
  void next(const Work& work) const {
    detector->on_launch_end();
    begin(work);
  }
  void access(Thread thread, Kind kind, std::uint64_t address, Order order = Order::Weak,
              std::uint32_t bytes = 4) const {
    detector->on_access(
        {site, thread.warp, 1U << thread.lane, strided(address, 0), bytes, shared, kind, order});
  }
  void read(Thread thread) const { access(thread, Kind::Read, kData); }
  void write(Thread thread) const { access(thread, Kind::Write, kData); }
  void fence(Thread thread, Scope scope = Scope::Device) const {
    detector->on_fence(thread.warp, 1U << thread.lane, scope);
  }
  /// The kinds reported since the last call.
  std::string found() {
    std::string kinds;
    for (const Report& report : reports.take()) kinds += to_string(report.kind);
    return kinds;
  }
  void expect_race(bool expected) {
    CHECK(found() == (!expected ? "" : shared ? "shared-race" : "global-race"));
  }

  Reports reports;
  std::unique_ptr<Observer> detector = make_race_detector(reports);
  Site site;
  bool shared = false;
};

TEST_CASE_METHOD(Launch, "accesses race if one writes and one is weak") {
  shared = GENERATE(false, true);
  const Thread other = GENERATE(kNextLane, kNextWarp, kNextBlock);
  const Kind first = GENERATE(Kind::Read, Kind::Write);
  const Kind second = GENERATE(Kind::Read, Kind::Write);
  const Order first_order = GENERATE(Order::Weak, Order::Volatile);
  const Order second_order = GENERATE(Order::Weak, Order::Relaxed);
  access(kFirst, first, kData, first_order);
  access(other, second, kData, second_order);
  expect_race((first == Kind::Write || second == Kind::Write) &&
              (first_order == Order::Weak || second_order == Order::Weak) &&
              (!shared || other.warp.block == 0));
}

TEST_CASE_METHOD(Launch, "only accesses that share a byte race") {
  const std::uint32_t bytes = GENERATE(1U, 2U, 4U, 8U, 16U);
  const std::uint64_t byte = GENERATE_COPY(kData - 1, kData, kData + bytes - 1, kData + bytes);
  access(kFirst, Kind::Write, kData, Order::Weak, bytes);
  access(kNextLane, Kind::Write, byte, Order::Weak, 1);
  expect_race(byte >= kData && byte < kData + bytes);
}

TEST_CASE_METHOD(Launch, "a race names the later thread, then the earlier") {
  write({{2, 1}, 20});
  read(kNextLane);
  const std::vector<Place> places = reports.take().at(0).places;
  REQUIRE(places.size() == 2);
  CHECK((places[0].kernel == "kernel" && places[0].block.x == 0 && places[0].thread.x == 1));
  CHECK((places[1].block.x == 2 && places[1].thread.x == 4 && places[1].thread.y == 1));
}

TEST_CASE_METHOD(Launch, "barriers order those that arrived before those that waited") {
  shared = GENERATE(false, true);
  const std::uint32_t arrived = GENERATE(0b111U, 0b011U, 0b110U);
  const std::uint32_t waited = arrived & GENERATE(0b111U, 0b101U);
  write(kFirst);
  detector->on_barrier(0, arrived, waited);
  read(kNextWarp);
  expect_race((arrived & 1) == 0 || (waited & 2) == 0);
}

TEST_CASE_METHOD(Launch, "barriers chain, and reach no further than their members") {
  write(kFirst);
  detector->on_warp_barrier({0, 0}, 0b011);
  SECTION("a lane that was left out") {
    read(kThirdLane);
    expect_race(true);
  }
  SECTION("a lane that met a member") {
    detector->on_warp_barrier({0, 0}, 0b110);
    read(kThirdLane);
    expect_race(false);
  }
  SECTION("a warp that met a member") {
    detector->on_barrier(0, 0b011, 0b011);
    detector->on_barrier(0, 0b110, 0b110);
    read(kThirdWarp);
    expect_race(false);
    read(kNextBlock);
    expect_race(true);
  }
}

TEST_CASE_METHOD(Launch, "a write finds the one unordered reader among many") {
  const unsigned position = GENERATE(0U, 1U, 2U);
  for (unsigned i = 0; i < 3; ++i) {
    if (i == position) read(kNextWarp);
    detector->on_access({site, {0, 0}, kAllLanes, strided(kData, 0), 4, false, Kind::Read});
  }
  detector->on_warp_barrier({0, 0}, kAllLanes);
  write(kFirst);
  expect_race(true);
}

TEST_CASE_METHOD(Launch, "an early read of shared memory stays in force until a full barrier") {
  shared = true;
  const int later_reads = GENERATE(0, 1000);
  const std::uint32_t members = GENERATE(0b111U, 0b011U, 0b110U);
  read(kFirst);
  for (int i = 0; i < later_reads; ++i) access(kThirdWarp, Kind::Read, kFlag);
  detector->on_barrier(0, members, members);
  write(kNextWarp);
  expect_race(members == 0b110);
}

TEST_CASE_METHOD(Launch, "a broadcast races with a write by any of its lanes") {
  const Thread writer = {{0, 0}, GENERATE(0U, 1U, 2U, 31U)};
  const LaneMask readers = GENERATE(kAllLanes, 0b1110U, 0b101U);
  detector->on_access({site, {0, 0}, readers, strided(kData, 0), 4, false, Kind::Read});
  write(writer);
  expect_race(true);
}

TEST_CASE_METHOD(Launch, "a volatile flag needs a wide enough fence on each side") {
  const Thread reader = GENERATE(kNextWarp, kNextBlock);
  // None, block, device.
  const int before = GENERATE(0, 1, 2);
  const int after = GENERATE(0, 1, 2);
  write(kFirst);
  if (before != 0) fence(kFirst, before == 1 ? Scope::Block : Scope::Device);
  access(kFirst, Kind::Write, kFlag, Order::Volatile);
  access(reader, Kind::Read, kFlag, Order::Volatile);
  if (after != 0) fence(reader, after == 1 ? Scope::Block : Scope::Device);
  read(reader);
  const int needed = reader.warp.block == 0 ? 1 : 2;
  expect_race(before < needed || after < needed);
}

TEST_CASE_METHOD(Launch, "a release covers only what came before it") {
  const bool in_time = GENERATE(false, true);
  if (in_time) write(kFirst);
  access(kFirst, Kind::Write, kFlag, Order::Release);
  if (!in_time) write(kFirst);
  access(kNextBlock, Kind::Read, kFlag, Order::Acquire);
  read(kNextBlock);
  expect_race(!in_time);
}

TEST_CASE_METHOD(Launch, "a grid barrier orders whole blocks, and a plain store breaks its chain") {
  const Kind between = GENERATE(Kind::Atomic, Kind::Write);
  write(kNextWarp);
  detector->on_barrier(0, 0b111, 0b111);
  access(kFirst, Kind::Atomic, kFlag, Order::Release);
  access(kThirdBlock, between, kFlag, Order::Relaxed);
  access(kNextBlock, Kind::Read, kFlag, Order::Acquire);
  detector->on_barrier(1, 0b111, 0b111);
  write({{1, 2}, 5});
  expect_race(between == Kind::Write);
}

TEST_CASE_METHOD(Launch, "the thread that saw a flag last may reset it") {
  const Kind sees = GENERATE(Kind::Atomic, Kind::Read);
  const Thread resetter = GENERATE(kNextBlock, kThirdBlock);
  access(kFirst, Kind::Atomic, kFlag, Order::Relaxed);
  access(kNextBlock, sees, kFlag, Order::Relaxed);
  access(resetter, Kind::Write, kFlag);
  expect_race(resetter.warp.block != kNextBlock.warp.block);
}

TEST_CASE_METHOD(Launch, "a block that has ended still races, however many follow it") {
  write(kFirst);
  detector->on_block_end(0);
  const std::uint64_t last = GENERATE(3U, 170U, 171U, 172U, 1000U);
  for (std::uint64_t block = 3; block <= last; ++block) {
    detector->on_block_begin(block, 0);
    detector->on_barrier(block, 0b111, 0b111);
    if (block != last) detector->on_block_end(block);
  }
  read({{last, 0}, 0});
  expect_race(true);
}

TEST_CASE_METHOD(Launch, "streams race on a shared byte unless their clocks order them") {
  const bool ordered = GENERATE(false, true);
  const std::uint64_t byte = GENERATE(kData + 3, kData + 4);
  const Work other = {"other", 1, {ordered ? 1U : 0U, 1}};
  write(kFirst);
  SECTION("a launch") {
    next(other);
    access(kFirst, Kind::Read, byte, Order::Weak, 1);
  }
  SECTION("a copy") {
    detector->on_launch_end();
    detector->on_transfer(other, byte, std::size_t{1} << 40, false);
  }
  CHECK(found() == (!ordered && byte == kData + 3 ? "stream-race" : ""));
}

TEST_CASE_METHOD(Launch, "streams may share what they read, or change atomically") {
  for (int launch = 0; launch < 2; ++launch) {
    read(kFirst);
    access(kFirst, Kind::Atomic, kFlag, Order::Relaxed);
    if (launch == 0) next({"other", 1, {0, 1}});
  }
  CHECK(found().empty());
  write(kFirst);
  CHECK(found() == "stream-race");
}

TEST_CASE_METHOD(Launch, "later work and a free replace just their own part of a range") {
  detector->on_launch_end();
  detector->on_transfer({"early", 0, {2}}, 100, 100, true);
  detector->on_transfer({"late", 0, {3}}, 120, 10, true);
  detector->on_free(150, 10);
  const auto rival_at = [&](std::uint64_t byte) {
    detector->on_transfer({"other", 1, {1, 1}}, byte, 1, false);
    const std::vector<Report> races = reports.take();
    return races.empty() ? "none" : races[0].places.at(1).kernel;
  };
  for (const unsigned byte : {100, 119, 130, 149, 160, 199}) CHECK(rival_at(byte) == "early");
  for (const unsigned byte : {120, 129}) CHECK(rival_at(byte) == "late");
  for (const unsigned byte : {99, 150, 159, 200}) CHECK(rival_at(byte) == "none");
}

}  // namespace
}  // namespace myelin::sim
