// The spaces, their bounds, uninitialised values, and what the host does with memory.
#include <array>
#include <cstring>

#include "rig.hpp"
#include "sim/machine/format.hpp"
#include "support/catch.hpp"

namespace myelin::sim::test {
namespace {

using enum Report::Kind;

/// Leaves the address of a thread's 16 bytes of a shared array in %r7.
std::string with_tile(const std::string& body) {
  return ".shared .align 16 .b8 tile[512]; mov.u32 %r7, tile; mad.lo.u32 %r7, %t, 16, %r7;" + body;
}

Kinds kinds_of(Reports& reports) {
  Kinds kinds;
  for (const Report& report : reports.take()) kinds.emplace_back(to_string(report.kind));
  return kinds;
}

}  // namespace

TEST_CASE("generic addresses reach every space") {
  check_words({with_tile(R"(.local .align 4 .b8 own[8];
    cvt.u64.u32 %d0, %r7; cvta.shared.u64 %d0, %d0; mov.u64 %d1, own; cvta.local.u64 %d1, %d1;
    and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; selp.b64 %d2, %d0, %d1, %p0; st.u32 [%d2+4], %t;
    isspacep.shared %p1, %d2; @%p1 ld.shared.u32 %r0, [%r7+4]; @!%p1 ld.local.u32 %r0, [own+4];
    ld.const.s8 %r1, [bytes+1]; add.u32 %r0, %r0, %r1;
    mov.u64 %d3, out; cvta.param.u64 %d3, %d3; ld.u64 %d3, [%d3];
    setp.eq.u64 %p2, %d3, %out; @%p2 add.u32 %r0, %r0, 100;)"),
               32, 2, ".const .b8 bytes[2] = {1, 254};"},
              [](unsigned i) { return i % 32 + 98; });
}

TEST_CASE("each allocation and each array has its own bounds") {
  const auto faults = [](const Job& job, Report::Kind kind, const std::string& text) {
    check_report(job, kind, text, Outcome::Fault);
  };
  faults({"st.global.u32 [%mine+4], 1;"}, OutOfBounds, "offset 128 of an allocation of 128");
  faults({"ld.global.u8 %r0, [%scratch+-1];"}, OutOfBounds, "offset -1 of an allocation of 256");
  faults({"ld.u32 %r0, [0];"}, OutOfBounds, "0x0");
  faults({"ld.global.v2.u32 {%r0, %r1}, [%mine];"}, Misaligned, "8 bytes");
  faults({with_tile(".shared .b32 next[4]; st.shared.u32 [next], 1; st.shared.u32 [%r7+16], 1;")},
         OutOfBounds, "offset 512 of a shared array of 512");
  faults({"st.shared.u32 [pool+36], 1; st.shared.u32 [pool+40], 1;", 1, 1,
          ".extern .shared .align 16 .b8 pool[];", 40},
         OutOfBounds, "offset 40 of dynamic shared memory of 40");
  faults({".local .b32 own[2]; st.local.u32 [own+8], 1;"}, OutOfBounds, "local memory of 8");
  faults({"ld.param.u64 %d0, [scratch+8];"}, OutOfBounds, "parameters of 16");
}

TEST_CASE("an uninitialised value is reported where it matters") {
  const auto matters = [](const std::string& use, const std::string& text) {
    check_report({"ld.global.u32 %r1, [%scratch];" + use}, Uninitialised, text, Outcome::Ok);
  };
  matters("setp.eq.u32 %p0, %r1, 12345; @%p0 bra DONE; DONE:", "a branch");
  matters("and.b32 %r1, %r1, 1; mad.wide.u32 %d0, %r1, 4, %out; ld.global.u32 %r2, [%d0];",
          "an address");
  matters("add.u32 %r0, %r1, 1;", "reaches the host");
  matters("setp.eq.u32 %p0, %r1, 1; @%p0 mov.u32 %r0, 1;", "reaches the host");
  matters("shfl.sync.bfly.b32 %r0, %r1, 1, 31, -1;", "reaches the host");
  matters("atom.global.add.u32 %r2, [%mine], %r1; exit;", "reaches the host");
  matters(with_tile("st.shared.u32 [%r7], %r1; ld.shared.u8 %r0, [%r7+3];"), "reaches the host");
  matters(with_tile("ld.shared.u32 %r0, [%r7];"), "reaches the host");
}

TEST_CASE("an uninitialised value that is dropped is not reported") {
  const auto gives_five = [](const std::string& use) {
    check_words({with_tile("st.shared.u8 [%r7], 5; ld.shared.v2.u32 {%r1, %r2}, [%r7];" + use)},
                [](unsigned) { return 5; });
  };
  gives_five("and.b32 %r0, %r1, 255;");
  gives_five("prmt.b32 %r0, %r1, 0, 0x4440;");
  gives_five("setp.lt.u32 %p0, %t, 99; selp.u32 %r0, 5, %r2, %p0;");
  gives_five("mad.lo.u32 %r0, %r2, 0, 5;");
  gives_five("st.global.u32 [%scratch], %r2; mov.u32 %r0, 5;");
  gives_five(R"(setp.eq.u32 %p0, %r2, 0; setp.gt.u32 %p1, %t, 99; and.pred %p0, %p0, %p1;
    @%p0 exit; mov.u32 %r0, 5;)");
}

TEST_CASE("an asynchronous copy lands at its wait, and no sooner") {
  const std::string copies = R"(add.u32 %r1, %t, 0x500; st.global.u32 [%mine], %r1;
    cp.async.ca.shared.global [%r7], [%mine], 4; cp.async.commit_group;
    cp.async.ca.shared.global [%r7+4], [%mine], 4, 1; cp.async.commit_group;
    cp.async.ca.shared.global [%r7+8], [0], 4, 0; cp.async.wait_group 1;)";
  check_words({with_tile(copies + "ld.shared.u32 %r0, [%r7];")},
              [](unsigned t) { return t + 0x500; });
  check_words({with_tile(copies + R"(cp.async.wait_all; ld.shared.u32 %r0, [%r7+4];
    ld.shared.u32 %r1, [%r7+8]; add.u32 %r0, %r0, %r1;)")},
              [](unsigned t) { return t; });
  for (const char* early : {"ld.shared.u32 %r0, [%r7+4];", "st.shared.u8 [%r7+7], 1;",
                            "cp.async.wait_group 0; ld.shared.u32 %r0, [%r7+8];"}) {
    check_report({with_tile(copies + early)}, MissingAsyncWait, "cp.async", Outcome::Ok);
  }
}

TEST_CASE("ldmatrix hands out rows, or columns") {
  // Half number i of the tile holds i.
  const std::string filled = R"(mad.lo.u32 %r1, %t, 0x80008, 0x10000; add.u32 %r2, %r1, 0x20002;
    add.u32 %r3, %r2, 0x20002; add.u32 %r4, %r3, 0x20002;
    st.shared.v4.u32 [%r7], {%r1, %r2, %r3, %r4}; bar.warp.sync -1;)";
  check_words(
      {with_tile(filled + "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r1, %r2, %r0, %r3}, [%r7];")},
      [](unsigned t) { return (128 + 2 * t) * 0x10001 + 0x10000; });
  check_words({with_tile(filled + "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%r0}, [%r7];")},
              [](unsigned t) { return (t % 4 * 16 + t / 4) * 0x10001 + 0x80000; });
  check_report({with_tile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%r7];"), 31}, WrongMask,
               "ldmatrix", Outcome::Fault);
}

TEST_CASE("the host's frees and copies are checked") {
  Reports reports;
  Machine machine(Config::from_seed(0), reports);
  const auto reported = [&](Report::Kind kind) {
    return kinds_of(reports) == Kinds{std::string(to_string(kind))};
  };
  auto* first = static_cast<char*>(machine.allocate(100));
  void* second = machine.allocate(100);
  std::array<char, 101> host = {};
  CHECK((!machine.copy({"copy"}, host.data(), first, 101) && reported(OutOfBounds)));
  CHECK((!machine.free(first + 1, "free") && reported(InvalidFree)));
  CHECK((machine.copy({"copy"}, host.data(), first, 100) && machine.free(first, "free")));
  CHECK(reports.empty());
  CHECK(machine.allocate(100) != first);
  CHECK((!machine.fill({"fill"}, first, 0, 1) && reported(UseAfterFree)));
  CHECK((!machine.free(first, "free") && reported(InvalidFree)));
  CHECK(machine.live_allocations().size() == 2);
  CHECK(machine.live_allocations().front().address == second);
  CHECK((machine.is_device_pointer(first) && !machine.is_device_pointer(host.data())));
}

TEST_CASE("large allocations are sparse, and their addresses are used again in the end") {
  Reports reports;
  Machine machine(Config::from_seed(0), reports);
  const std::size_t most = machine.config().memory_bytes;
  auto* kept = static_cast<char*>(machine.allocate(1));
  *kept = 42;
  CHECK(machine.allocate(most) == nullptr);
  for (int i = 0; i < 8; ++i) {
    auto* large = static_cast<char*>(machine.allocate(most - 1));
    REQUIRE(large != nullptr);
    CHECK(large[0] == 0);
    CHECK(machine.fill({"fill"}, large, 1, 1));
    CHECK(machine.fill({"fill"}, large + most - 2, 1, 1));
    CHECK(machine.free(large, "free"));
  }
  CHECK(*kept == 42);
}

TEST_CASE("a kernel's facts and occupancy") {
  Reports reports;
  Machine machine(Config::from_seed(0), reports);
  Module& module = machine.load(R"(.version 8.0
    .target sm_80
    .address_size 64
    .shared .b8 unused[100];
    .entry _Z4tilecd(.param .u8 a, .param .f64 b) .maxntid 64, 2, 1 {
      .reg .f32 %f; .shared .align 4 .b8 tile[40960];
      ld.shared.f32 %f, [tile]; ex2.approx.f32 %f, %f; ret;
    })");
  CHECK(machine.find_kernel(module, "absent") == nullptr);
  Kernel& kernel = *machine.find_kernel(module, "_Z4tilecd");
  const KernelFacts& facts = machine.facts(kernel);
  CHECK(facts.name == "tile(char, double)");
  CHECK(facts.parameters.at(1).offset == 8);
  CHECK(facts.parameter_bytes == 16);
  CHECK(facts.static_shared_bytes == 40960);
  CHECK(facts.most_threads == 128);
  CHECK(facts.mnemonics == Kinds{"ex2.approx.f32", "ld.shared.f32", "ret"});
  CHECK(facts.inexact_mnemonics == Kinds{"ex2.approx.f32"});
  CHECK(machine.resident_blocks(kernel, 32, 0) == 2);
  CHECK(machine.resident_blocks(kernel, 32, std::size_t{59} * 1024) == 1);
  CHECK(machine.resident_blocks(kernel, 32, std::size_t{59} * 1024 + 1) == 0);
}

TEST_CASE("printf takes its arguments as a kernel lays them out") {
  struct HostMemory : FormatSource {
    std::uint64_t read(std::uint64_t address, std::uint32_t bytes) override {
      std::uint64_t value = 0;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the addresses below are the host's own.
      std::memcpy(&value, reinterpret_cast<const void*>(address), bytes);
      return value;
    }
  } memory;
  const struct {
    int small = -3;
    double real = 1.5;
    int width = 4;
    int letter = 'x';
    const char* text = "hi";
    long long large = -(1LL << 40);
  } arguments;
  const Formatted formatted =
      format(memory, reinterpret_cast<std::uintptr_t>("%d %.2f%% %*c %-3s|%lld %n"),
             reinterpret_cast<std::uintptr_t>(&arguments));
  CHECK(formatted.text == "-3 1.50%    x hi |-1099511627776 %n");
  CHECK(formatted.arguments == 6);
}

}  // namespace myelin::sim::test
