// What each operator makes of PTX, and which line an instruction is mutated under.
#include <filesystem>
#include <set>

#include "sim/machine/module.hpp"
#include "sim/mutation/catalog.hpp"
#include "support/catch.hpp"

namespace myelin::sim::mutation {
namespace {

constexpr const char* kFiles = R"(
.file 1 "/project/kernel.cu"
.file 2 "/project/helper.cuh"
.file 3 "/usr/include/c++/12/bits/stl_algobase.h"
.file 4 "/opt/cccl/cub/block/block_scan.cuh"
)";

/// A kernel of one warp, whose `body` is line 2 of kernel.cu and leaves its result in %r0.
class Subject {
 public:
  explicit Subject(const std::string& body)
      : module_(machine_.load(".version 8.0\n.target sm_80\n.address_size 64\n" +
                              std::string(kFiles) + R"(
.entry probe(.param .u64 out) {
  .reg .b32 %r<8>; .reg .b64 %d<4>; .reg .pred %p<2>;
  .loc 1 0 0
  ld.param.u64 %d0, [out];
  .loc 1 2 0
)" + body + "\n.loc 1 0 0\nst.global.u32 [%d0], %r0;\nret;\n}")),
        kernel_(*machine_.find_kernel(module_, "probe")) {
    machine_.facts(kernel_);
    catalog_.add(module_, kernel_);
  }

  std::vector<Mutant> mutants(std::string_view name) const {
    std::vector<Mutant> all = catalog_.mutants();
    std::erase_if(all, [&](const Mutant& mutant) { return mutant.op->name != name; });
    return all;
  }

  bool is_modelled() {
    machine_.facts(kernel_);
    return kernel_.program.refusals.empty();
  }

  std::uint32_t result() {
    std::uint32_t word = 0;
    void* out = machine_.allocate(sizeof word);
    REQUIRE(machine_.launch(kernel_, {}, std::as_bytes(std::span(&out, 1)), {}) == Outcome::Ok);
    machine_.copy({}, &word, out, sizeof word);
    return word;
  }

 private:
  Reports reports_;
  Machine machine_{Config::from_seed(0), reports_};
  Module& module_;
  Kernel& kernel_;
  Catalog catalog_;
};

struct Example {
  std::string_view name;
  std::string before;
  std::string after;
};

const std::vector<Example>& examples() {
  static const std::vector<Example> all = {
      {"boundary", "setp.ge.u32 %p0, %r1, %r2;", "setp.gt.u32 %p0, %r1, %r2;"},
      {"negate", "setp.eq.s32 %p0, %r1, 0;", "setp.ne.s32 %p0, %r1, 0;"},
      {"constant-up", "and.b32 %r0, %r1, -32;", "and.b32 %r0, %r1, -31;"},
      {"constant-up", "mov.f32 %r0, 0f3F800000;", "mov.f32 %r0, 0f3F800001;"},
      {"constant-down", "mov.f32 %r0, 0f00000000;", "mov.f32 %r0, 0f80000000;"},
      {"add-sub", "@!%p0 add.s32 %r0, %r1, %r2;", "@!%p0 sub.s32 %r0, %r1, %r2;"},
      {"drop-factor", "mul.wide.u32 %d1, %r1, %r2;", "mul.wide.u32 %d1, %r1, 1;"},
      {"drop-addend", "mad.lo.s32 %r0, %r1, %r2, %r3;", "mad.lo.s32 %r0, %r1, %r2, 0;"},
      {"divide", "rem.u32 %r0, %r1, %r2;", "div.u32 %r0, %r1, %r2;"},
      {"divide", "div.rn.f32 %r0, %r1, %r2;", "mul.rn.f32 %r0, %r1, %r2;"},
      {"logic", "xor.b32 %r0, %r1, %r2;", "or.b32 %r0, %r1, %r2;"},
      {"logic", "vote.sync.all.pred %p0, %p1, -1;", "vote.sync.any.pred %p0, %p1, -1;"},
      {"shift", "shr.s32 %r0, %r1, 2;", "shl.b32 %r0, %r1, 2;"},
      {"min-max", "redux.sync.max.u32 %r0, %r1, -1;", "redux.sync.min.u32 %r0, %r1, -1;"},
      {"drop-unary", "abs.ftz.f32 %r0, %r1;", "mov.f32 %r0, %r1;"},
      {"drop-sign", "ld.global.s8 %r0, [%d0+4];", "ld.global.u8 %r0, [%d0+4];"},
      {"rounding", "cvt.rni.s32.f32 %r0, %r1;", "cvt.rzi.s32.f32 %r0, %r1;"},
      {"rounding", "add.f32 %r0, %r1, %r2;", "add.rz.f32 %r0, %r1, %r2;"},
      {"flush", "mul.rn.ftz.f32 %r0, %r1, %r2;", "mul.rn.f32 %r0, %r1, %r2;"},
      {"flush", "mul.rn.f32 %r0, %r1, %r2;", "mul.rn.ftz.f32 %r0, %r1, %r2;"},
      {"split-fma", "fma.rn.f32 %r0, %r1, %r2, %r0;",
       "mul.rn.f32 %mutant, %r1, %r2; add.rn.f32 %r0, %mutant, %r0;"},
      {"fuse-mul-add", "mul.f32 %r3, %r1, %r2; add.f32 %r0, %r4, %r3;",
       "fma.rn.f32 %r0, %r1, %r2, %r4;"},
      {"swap-operands", "sub.s32 %r0, 8, %r2;", "sub.s32 %r0, %r2, 8;"},
      {"shuffle-lane", "shfl.sync.idx.b32 %r0|%p0, %r1, %r2, 31, -1;",
       "xor.b32 %mutant, %r2, 1; shfl.sync.idx.b32 %r0|%p0, %r1, %mutant, 31, -1;"},
      {"guard-true", "@!%p0 mov.u32 %r0, %r1;", "mov.u32 %r0, %r1;"},
      {"guard-true", "min.u32 %r0, %r1, 16;", "mov.u32 %r0, %r1;"},
      {"guard-false", "selp.b32 %r0, %r1, 0, %p0;", "mov.b32 %r0, 0;"},
      {"guard-false", "@%p0 bra end; end:", ""},
      {"drop-barrier", "bar.sync 0;", ""},
      {"drop-barrier", "fence.acq_rel.gpu;", ""},
      {"drop-wait", "cp.async.wait_all;", ""},
      {"late-wait", "cp.async.wait_group 1;", "cp.async.wait_group 2;"},
      {"drop-store", "st.global.v2.u32 [%d0], {%r1, %r2};", ""},
      {"drop-store", "cp.async.ca.shared.global [%r1], [%d0], 16;", ""}};
  return all;
}

TEST_CASE("each operator makes the change that it is named for", "[operators]") {
  std::set<std::string_view> shown;
  for (const auto& [name, before, after] : examples()) {
    INFO(name << " of " << before);
    shown.insert(name);
    const Subject subject(before);
    const std::vector<Change> changes = changes_of(subject.mutants(name).at(0));
    REQUIRE(changes.size() == 1);
    CHECK(before.find(changes[0].before) != std::string::npos);
    CHECK(changes[0].after == after);
  }
  CHECK(shown.size() == operators().size());
}

TEST_CASE("no mutant dies of being no PTX", "[operators]") {
  for (const Example& example : examples()) {
    for (const Operator& op : operators()) {
      INFO(op.name << " of " << example.before);
      Subject subject(example.before);
      for (const Mutant& mutant : subject.mutants(op.name)) plant(mutant);
      CHECK(subject.is_modelled());
    }
  }
}

TEST_CASE("a planted mutant changes every copy, and branches keep their targets", "[operators]") {
  // (1 + 2^-12)^2 - 1, twice, where the lowest bit of the square survives only in an fma.
  Subject subject(R"(
    mov.f32 %r1, 0f3F800800;
    fma.rn.f32 %r2, %r1, %r1, 0fBF800000;
    fma.rn.f32 %r3, %r1, %r1, 0fBF800000;
    bra sum;
    mov.f32 %r3, 0f7F800000;
    sum: add.rn.f32 %r0, %r2, %r3;)");
  CHECK(subject.result() == 0x3A800400);
  plant(subject.mutants("split-fma").at(0));
  CHECK(subject.result() == 0x3A800000);
}

TEST_CASE("a product is not fused once a factor may have changed", "[operators]") {
  for (const std::string between : {"mov.f32 %r1, %r5;", "again:"}) {
    CHECK(Subject("mul.f32 %r3, %r1, %r2;" + between + "add.f32 %r0, %r4, %r3;")
              .mutants("fuse-mul-add")
              .empty());
  }
}

TEST_CASE("nvcc's choice of a short division is left alone", "[operators]") {
  const std::string test =
      "or.b64 %d3, %d1, %d2; and.b64 %d3, %d3, -4294967296; setp.eq.s64 %p0, %d3, 0; @%p0 bra end;";
  CHECK(Subject(test + "div.u64 %d3, %d1, %d2; end:").mutants("negate").empty());
  CHECK(Subject(test + "add.u64 %d3, %d1, %d2; end:").mutants("negate").size() == 1);
}

TEST_CASE("a guard that never holds is reached by what follows it", "[operators]") {
  const Subject subject("@%p0 bra end; @%p1 bra end; mov.u32 %r0, %r1; mov.u32 %r0, %r2; end:");
  const std::vector<std::uint32_t> sites = subject.mutants("guard-true").at(0).witnesses;
  CHECK(std::set(sites.begin(), sites.end()) == std::set<std::uint32_t>{1, 2, 3});
}

TEST_CASE("an instruction belongs to its innermost line, unless that is a library's",
          "[operators]") {
  const auto lines_under = [](const std::string& places) {
    std::vector<Line> lines;
    for (const Mutant& mutant : Subject(places + "\nmin.u32 %r0, %r1, %r2;").mutants("min-max"))
      lines.push_back(mutant.line);
    return lines;
  };
  const auto inlined = [](const std::string& place, const std::string& at) {
    return "\n.loc " + place + " 0, function_name f, inlined_at " + at + " 0";
  };
  const std::vector<Line> helper = {{"/project/helper.cuh", 7}};
  CHECK(lines_under(inlined("2 7", "1 2")) == helper);
  CHECK(lines_under(inlined("3 9", "1 2")).empty());
  CHECK(lines_under(inlined("4 9", "1 2")).empty());
  CHECK(lines_under(inlined("4 9", "1 2") + inlined("2 7", "4 9")) == helper);
}

TEST_CASE("an instruction with no line belongs to the line that uses it", "[operators]") {
  const Subject subject(R"(
    .loc 1 0 0
    div.u32 %r1, %r2, %r3; cvt.u64.u32 %d1, %r1; min.u32 %r4, %r2, %r3;
    .loc 1 5 0
    mov.u32 %r0, %r2;
    .loc 1 6 0
    ld.global.u32 %r0, [%d1];)");
  CHECK(subject.mutants("divide").at(0).line == Line{"/project/kernel.cu", 6});
  CHECK(subject.mutants("min-max").empty());
}

#ifdef MYELIN_TOOLKIT_HEADERS
TEST_CASE("the toolkit's thin headers stand for their callers", "[operators]") {
  const std::filesystem::path toolkit = MYELIN_TOOLKIT_HEADERS;
  const auto kind_of = [&](const char* name) { return origin_of((toolkit / name).string()).kind; };
  CHECK(kind_of("sm_32_intrinsics.hpp") == Origin::Kind::Intrinsic);
  CHECK(kind_of("crt/math_functions.hpp") == Origin::Kind::Intrinsic);
  CHECK(kind_of("cooperative_groups.h") == Origin::Kind::Library);
  CHECK(kind_of("cooperative_groups/details/sync.h") == Origin::Kind::Library);
  CHECK(origin_of("/usr/src/app/kernel.cu").kind == Origin::Kind::Project);
}
#endif

}  // namespace
}  // namespace myelin::sim::mutation
