#include <array>

#include "events.hpp"
#include "sim/checks/counters.hpp"
#include "sim/checks/coverage.hpp"
#include "support/catch.hpp"

namespace myelin::sim {
namespace {

KernelCounts counts_of(bool shared, std::uint32_t bytes, const Lanes& addresses,
                       LaneMask lanes = kAllLanes) {
  Counters counters;
  counters.on_launch_begin({"k"}, {});
  counters.on_access({Site(), {}, lanes, addresses, bytes, shared, Access::Kind::Read});
  return counters.by_kernel().at("k");
}

TEST_CASE("sectors are counted once a warp") {
  CHECK(counts_of(false, 4, strided(0, 4)).global_sectors == 4);
  CHECK(counts_of(false, 4, strided(4, 4)).global_sectors == 5);
  CHECK(counts_of(false, 4, strided(64, 0)).global_sectors == 1);
  CHECK(counts_of(false, 16, strided(0, 16)).global_sectors == 16);
  CHECK(counts_of(false, 1, strided(0, 128), 0b1011).global_sectors == 3);
  CHECK(counts_of(false, 4, {0, 64, 0, 64}).global_sectors == 2);
  CHECK(counts_of(true, 4, strided(0, 4)).global_sectors == 0);
}

TEST_CASE("bank conflicts are the passes beyond those that the width needs") {
  const std::array<std::array<unsigned, 3>, 11> bytes_stride_conflicts = {{{4, 4, 0},
                                                                           {4, 0, 0},
                                                                           {1, 1, 0},
                                                                           {4, 8, 1},
                                                                           {4, 128, 31},
                                                                           {4, 132, 0},
                                                                           {8, 8, 0},
                                                                           {8, 16, 2},
                                                                           {16, 16, 0},
                                                                           {16, 128, 28},
                                                                           {16, 144, 0}}};
  for (const auto& [bytes, stride, conflicts] : bytes_stride_conflicts) {
    CAPTURE(bytes, stride);
    CHECK(counts_of(true, bytes, strided(0, stride)).bank_conflicts == conflicts);
  }
  CHECK(counts_of(true, 4, strided(0, 128), 0b111).bank_conflicts == 2);
}

TEST_CASE("instructions add up under their kernel's name") {
  Counters counters;
  for (const char* name : {"a", "b", "a"}) {
    counters.on_launch_begin({name}, {});
    counters.on_instruction({}, {}, 0b111);
  }
  CHECK(counters.by_kernel().at("a") == KernelCounts{2, 2, 6, 0, 0});
  CHECK(counters.by_kernel().at("b") == KernelCounts{1, 1, 3, 0, 0});
}

TEST_CASE("coverage lists lines that never ran, and the calls that code was inlined at") {
  const Site inlined = {0, "add", {{"b.cuh", 3}, {"a.cu", 10}}};
  const Site beside = {1, "mul", {{"a.cu", 10}}};
  const Site dead = {5, "st", {{"a.cu", 12}}};
  Coverage coverage;
  coverage.on_decode(std::array{&inlined, &beside, &dead});
  for (const Site* site : {&inlined, &inlined, &beside}) coverage.on_instruction(*site, {}, 1);
  coverage.on_instruction(dead, {}, 0);
  CHECK(coverage.lcov() ==
        "SF:a.cu\nDA:10,2\nDA:12,0\nLF:2\nLH:1\nend_of_record\n"
        "SF:b.cuh\nDA:3,2\nLF:1\nLH:1\nend_of_record\n");
}

TEST_CASE("a report names kernel, thread and line, and is kept once for its sites") {
  const Site first = {0, "st.shared.u32", {{"b.cuh", 3}, {"a.cu", 10}}};
  const Site second = {1, "ld.shared.u32", {}, 77};
  const Place writer = {"k", {1, 0, 0}, {2, 3, 0}, &first};
  const Place reader = {"k", {1, 0, 0}, {0, 0, 0}, &second};
  Reports reports;
  reports.add({Report::Kind::SharedRace, "one", {writer, reader}});
  reports.add({Report::Kind::SharedRace, "two", {reader, writer}});
  reports.add({Report::Kind::Leak, "one"});
  reports.add({Report::Kind::Leak, "two"});
  const std::vector<Report> taken = reports.take();
  REQUIRE(taken.size() == 3);
  CHECK(to_string(taken[0]) ==
        "shared-race: one\n"
        "  in k, block (1,0,0), thread (2,3,0), at b.cuh:3 (st.shared.u32)\n"
        "    inlined at a.cu:10\n"
        "  in k, block (1,0,0), thread (0,0,0), at PTX line 77 (ld.shared.u32)");
  CHECK(reports.empty());
  reports.add(taken[0]);
  CHECK_FALSE(reports.empty());
}

}  // namespace
}  // namespace myelin::sim
