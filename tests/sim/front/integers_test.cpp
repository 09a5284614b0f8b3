// The expected values were worked by hand from the PTX manual.
#include "evaluate.hpp"
#include "support/catch.hpp"

namespace myelin::sim::test {
namespace {

constexpr std::uint64_t kOnes = 0xFFFFFFFF;
constexpr std::uint64_t kMin = 0x80000000;
constexpr std::uint64_t kMax = 0x7FFFFFFF;
constexpr std::uint64_t kOnes64 = ~std::uint64_t{0};
constexpr std::uint64_t kMin64 = std::uint64_t{1} << 63;

TEST_CASE("integer arithmetic wraps, widens and saturates") {
  check_examples({
      {"add.s32", {kMax, 1}, {kMin}},
      {"add.s16", {0x7FFF, 1}, {0xFFFF8000}},
      {"add.u16", {0xFFFF, 2}, {1}},
      {"add.sat.s32", {kMax, 1}, {kMax}},
      {"sub.sat.s32", {kMin, 1}, {kMin}},
      {"sub.s64", {0, 1}, {kOnes64}},
      {"mul.lo.u16", {0xFFFF, 0xFFFF}, {1}},
      {"mul.hi.u16", {0xFFFF, 0xFFFF}, {0xFFFE}},
      {"mul.hi.s32", {kOnes, 2}, {kOnes}},
      {"mul.hi.u32", {kOnes, 2}, {1}},
      {"mul.hi.u64", {kOnes64, kOnes64}, {kOnes64 - 1}},
      {"mul.hi.s64", {kMin64, 4}, {kOnes64 - 1}},
      {"mul.wide.s16", {0xFFFF, 3}, {kOnes - 2}},
      {"mul.wide.s32", {kOnes, 3}, {kOnes64 - 2}},
      {"mul.wide.u32", {kOnes, 2}, {0x1FFFFFFFE}},
      {"mad.lo.s32", {kOnes, 5, 7}, {2}},
      {"mad.wide.u32", {kMin, 4, 0x100000001}, {0x300000001}},
      {"mad.hi.sat.s32", {kMin, kMin, kMax}, {kMax}},
      {"mul24.lo.s32", {0x12FFFFFF, 3}, {kOnes - 2}},
      {"mul24.hi.u32", {0x12FFFFFF, 0x10000}, {0xFFFFFF}},
      {"mad24.lo.u32", {0x1000002, 3, 4}, {10}},
      {"div.s32", {kOnes - 6, 2}, {kOnes - 2}},
      {"rem.s32", {kOnes - 6, 2}, {kOnes}},
      {"div.u32", {kOnes - 6, kOnes}, {0}},
      {"div.s32", {kMin, kOnes}, {kMin}},
      {"rem.s64", {kMin64, kOnes64}, {0}},
      {"div.u64", {5, 0}, {kOnes64}},
      {"rem.u32", {5, 0}, {kOnes}},
      {"abs.s32", {kMin}, {kMin}},
      {"abs.s16", {0xFFFD}, {3}},
      {"neg.s64", {2}, {kOnes64 - 1}},
      {"min.s32", {kOnes, 1}, {kOnes}},
      {"min.u32", {kOnes, 1}, {1}},
      {"max.s64", {kMin64, 1}, {1}},
      {"sad.s32", {kOnes, 4, 10}, {15}},
      {"dp4a.s32.s32", {0x7F7F7F7F, 0x7F7F7F7F, kMax}, {0x8000FC03}},
      {"dp4a.u32.s32", {0xFF000002, 0xFF000003, 300}, {51}},
      {"dp4a.s32.u32", {0xFE000000, 0xFF000000, 511}, {1}},
      {"dp2a.lo.s32.u32", {0xFFFF0100, 0x09080302, 0}, {509}},
      {"dp2a.hi.u32.s32", {0x00020100, 0xFF080302, 0}, {2046}},
  });
}

TEST_CASE("carries and borrows pass along a chain") {
  check_examples({
      {"add.cc.u32", {kOnes, 1}, {0, 1}},
      {"add.cc.s32", {kMax, 1}, {kMin, 0}},
      {"addc.cc.u64", {kOnes64, kOnes64, 1}, {kOnes64, 1}},
      {"addc.u32", {1, 2, 1}, {4}},
      {"sub.cc.u32", {0, 1}, {kOnes, 1}},
      {"subc.cc.u32", {5, 5, 1}, {kOnes, 1}},
      {"subc.cc.s64", {5, 4, 1}, {0, 0}},
      {"mad.lo.cc.u32", {kOnes, kOnes, kOnes}, {0, 1}},
      {"madc.hi.cc.u32", {kOnes, kOnes, 1, 1}, {0, 1}},
      {"madc.hi.s32", {kOnes, 2, 5, 1}, {5}},
  });
}

TEST_CASE("logic, shifts and permutations") {
  check_examples({
      {"and.b16", {0xF0F0, 0xFF00}, {0xF000}},
      {"or.pred", {0, 1}, {1}},
      {"xor.pred", {1, 1}, {0}},
      {"not.pred", {0}, {1}},
      {"not.b32", {1}, {kOnes - 1}},
      {"cnot.b32", {2}, {0}},
      {"lop3.b32", {0xF0, 0xCC, 0xAA, 0x1A}, {0x1A}},
      {"lop3.b32", {0xF0, 0xCC, 0xAA, 0xE5}, {0xFFFFFFE5}},
      {"shl.b32", {3, 31}, {kMin}},
      {"shl.b32", {3, 32}, {0}},
      {"shl.b64", {3, 256}, {0}},
      {"shr.u32", {kMin, 32}, {0}},
      {"shr.b16", {0x8000, 15}, {1}},
      {"shr.s32", {kMin, 99}, {kOnes}},
      {"shr.s16", {0x8000, 4}, {0xFFFFF800}},
      {"shf.l.wrap.b32", {0xAB000000, 0x12, 40}, {0x12AB}},
      {"shf.l.clamp.b32", {7, 9, 40}, {7}},
      {"shf.r.wrap.b32", {0xAB00, 0x12, 40}, {0x120000AB}},
      {"shf.r.clamp.b32", {7, 9, 40}, {9}},
      {"prmt.b32", {0x33221100, 0x87665544, 0x1357}, {0x11335587}},
      {"prmt.b32", {0x33221100, 0x87665544, 0x123F9E4}, {0xFF000044}},
      {"prmt.b32.f4e", {0x33221100, 0x77665544, 5}, {0x44332211}},
      {"prmt.b32.b4e", {0x33221100, 0x77665544, 1}, {0x66770011}},
      {"prmt.b32.rc8", {0x33221100, 0x77665544, 2}, {0x22222222}},
      {"prmt.b32.ecl", {0x33221100, 0x77665544, 1}, {0x33221111}},
      {"prmt.b32.ecr", {0x33221100, 0x77665544, 2}, {0x22221100}},
      {"prmt.b32.rc16", {0x33221100, 0x77665544, 3}, {0x33223322}},
  });
}

TEST_CASE("bit fields, at and past the ends of a word") {
  check_examples({
      {"popc.b64", {kMin64 + 7}, {4}},
      {"clz.b32", {0}, {32}},
      {"clz.b64", {kMin}, {32}},
      {"brev.b32", {0x12345678}, {0x1E6A2C48}},
      {"brev.b64", {3}, {kMin64 | kMin64 >> 1}},
      {"bfind.u32", {0}, {kOnes}},
      {"bfind.s32", {kOnes}, {kOnes}},
      {"bfind.s32", {0xFFFFFF00}, {7}},
      {"bfind.shiftamt.u64", {1}, {63}},
      {"fns.b32", {0xAAAAAAAA, 3, 1}, {3}},
      {"fns.b32", {0xAAAAAAAA, 2, kOnes}, {1}},
      {"fns.b32", {0xAAAAAAAA, 2, 3}, {7}},
      {"fns.b32", {0xAAAAAAAA, 2, 0}, {kOnes}},
      {"fns.b32", {0xAAAAAAAA, 30, 2}, {kOnes}},
      {"bfe.u32", {0xABCD, 0x104, 0x108}, {0xBC}},
      {"bfe.s32", {0xABCD, 4, 8}, {0xFFFFFFBC}},
      {"bfe.s32", {kMin, 28, 8}, {0xFFFFFFF8}},
      {"bfe.s32", {kMin, 40, 8}, {kOnes}},
      {"bfe.s32", {kOnes, 4, 0}, {0}},
      {"bfe.u64", {kOnes64, 60, 200}, {15}},
      {"bfe.u32", {kOnes, 32, 1}, {0}},
      {"bfi.b32", {0xFAB, 0x11111111, 8, 8}, {0x1111AB11}},
      {"bfi.b32", {0xAB, 1, 28, 8}, {0xB0000001}},
      {"bfi.b64", {kOnes64, 5, 64, 8}, {5}},
      {"bmsk.clamp.b32", {4, 40}, {0xFFFFFFF0}},
      {"bmsk.clamp.b32", {32, 1}, {0}},
      {"bmsk.wrap.b32", {33, 34}, {6}},
      {"szext.clamp.s32", {0x180, 8}, {0xFFFFFF80}},
      {"szext.clamp.u32", {kOnes, 40}, {kOnes}},
      {"szext.wrap.u32", {kOnes, 32}, {0}},
  });
}

TEST_CASE("integer comparisons, selections and moves") {
  check_examples({
      {"setp.lt.s32", {kOnes, 0}, {1}},
      {"setp.lt.u32", {kOnes, 0}, {0}},
      {"setp.le.s16", {5, 5}, {1}},
      {"setp.le.s64", {6, 5}, {0}},
      {"setp.gt.u64", {kMin64, 1}, {1}},
      {"setp.ge.s64", {kMin64, 1}, {0}},
      {"setp.hs.u16", {5, 5}, {1}},
      {"setp.lo.u32", {4, 5}, {1}},
      {"setp.ne.b32", {5, 5}, {0}},
      {"setp.eq.b16", {5, 5}, {1, 0}},
      {"setp.eq.and.s32", {5, 6, 1}, {0, 1}},
      {"setp.eq.or.s32", {5, 6, 1}, {1, 1}},
      {"setp.eq.xor.s32", {5, 5, 1}, {0, 1}},
      {"set.gt.u32.s32", {1, kOnes}, {kOnes}},
      {"set.gt.and.u32.u32", {2, 1, 0}, {0}},
      {"set.gt.f32.s64", {1, 0}, {0x3F800000}},
      {"selp.b64", {kMin64, 2, 1}, {kMin64}},
      {"selp.s16", {1, 0x8000, 0}, {0xFFFF8000}},
      {"slct.u32.s32", {1, 2, 0}, {1}},
      {"slct.u32.s32", {1, 2, kOnes}, {2}},
      {"mov.u16", {0x8000}, {0x8000}},
      {"mov.pred", {1}, {1}},
      {"mov.b64", {1, 2}, {0x200000001}},
      {"mov.b32", {1, 2, 3, 4}, {0x04030201}},
      {"mov.b64", {0x8004000300020001}, {1, 2, 3, 0x8004}},
  });
}

TEST_CASE("conversions between integers") {
  check_examples({
      {"cvt.s64.s32", {kMin}, {0xFFFFFFFF80000000}},
      {"cvt.u64.s8", {0xFF}, {kOnes64}},
      {"cvt.s64.u32", {kMin}, {kMin}},
      {"cvt.s16.s8", {0x80}, {0xFFFFFF80}},
      {"cvt.u16.s8", {0x80}, {0xFF80}},
      {"cvt.s8.u32", {0x1FF}, {kOnes}},
      {"cvt.sat.u8.s32", {kOnes}, {0}},
      {"cvt.sat.s8.s32", {kMin}, {0xFFFFFF80}},
      {"cvt.sat.s64.u64", {kOnes64}, {kMin64 - 1}},
      {"cvt.pack.sat.s16.s32", {kMin, 70000}, {0x80007FFF}},
      {"cvt.pack.sat.u8.s32.b32", {300, 5, 0x12345678}, {0x5678FF05}},
      {"cvt.pack.sat.s4.s32.b32", {kMin, 9, 1}, {0x187}},
  });
}

TEST_CASE("atomics leave the right value in memory") {
  struct Update {
    const char* operation;
    const char* type;
    std::uint64_t old, b, c, left;
  };
  const Update updates[] = {{"add", "u32", kOnes, 2, 0, 1},
                            {"add", "u64", kOnes, 2, 0, kOnes + 2},
                            {"min", "s32", 1, kOnes, 0, kOnes},
                            {"min", "u32", 1, kOnes, 0, 1},
                            {"max", "s64", 1, kMin64, 0, 1},
                            {"max", "u64", 1, kMin64, 0, kMin64},
                            {"inc", "u32", 4, 5, 0, 5},
                            {"inc", "u32", 5, 5, 0, 0},
                            {"dec", "u32", 0, 5, 0, 5},
                            {"dec", "u32", 9, 5, 0, 5},
                            {"dec", "u32", 5, 5, 0, 4},
                            {"and", "b32", 6, 3, 0, 2},
                            {"or", "b64", 6, 3, 0, 7},
                            {"xor", "b32", 6, 3, 0, 5},
                            {"exch", "b32", 6, kOnes64, 0, kOnes},
                            {"cas", "b16", 6, 0x10006, 9, 9},
                            {"cas", "b64", 6, 7, 9, 6},
                            {"add", "f32", 0x3F800000, 0x3F800000, 0, 0x40000000},
                            {"add", "f32", 1, 1, 0, 0},
                            {"add", "f16x2", 0x3C000001, 0x3C000001, 0, 0x40000002}};
  for (const Update& u : updates) {
    CAPTURE(u.operation, u.type);
    const isa::AtomicFunction function = isa::find_atomic(u.operation, u.type);
    REQUIRE(function != nullptr);
    CHECK(function(u.old, u.b, u.c) == u.left);
  }
  CHECK(isa::find_atomic("inc", "f32") == nullptr);
}

TEST_CASE("a modifier or a count of operands that is not modelled gives no form") {
  for (const char* mnemonic : {"add",
                               "add.s8",
                               "add.b32",
                               "add.sat.u32",
                               "add.s32.s32",
                               "add.rn.s32",
                               "add.rn.rz.f32",
                               "add.ftz.f64",
                               "add.rz.f16",
                               "add.s32.",
                               "mul.s32",
                               "mul.wide.s64",
                               "min.relu.s32",
                               "min.xorsign.abs.f32",
                               "div.f32",
                               "setp.lt.b32",
                               "setp.ltu.s32",
                               "setp.lo.s32",
                               "shl.s32",
                               "set.lt",
                               "neg.s32",
                               "mad.lo.s32",
                               "mov.u64",
                               "ld.global.u32",
                               ""}) {
    CAPTURE(mnemonic);
    CHECK(!isa::find_form(mnemonic, 1, 2));
  }
  for (const char* mnemonic : {"cvt.f32.s32", "cvt.rn.s32.f32", "cvt.f32.f64", "cvt.rn.f32.f32",
                               "cvt.b32.u32", "cvt", "sin.f32", "sin.approx.f64", "neg.u32"}) {
    CAPTURE(mnemonic);
    CHECK(!isa::find_form(mnemonic, 1, 1));
  }
}

}  // namespace
}  // namespace myelin::sim::test
