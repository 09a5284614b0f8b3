// mma against a plain product, through the fragment layouts as the PTX manual gives them.
#include <algorithm>
#include <bit>
#include <functional>
#include <random>

#include "evaluate.hpp"
#include "support/catch.hpp"

namespace myelin::sim::test {
namespace {

using Matrix = std::array<std::array<std::int64_t, 32>, 32>;
using Encoding = std::function<std::uint64_t(std::int64_t)>;

struct Element {
  unsigned bits;
  std::int64_t least;
  std::int64_t greatest;
  Encoding encode;
};

std::uint64_t as_integer(std::int64_t x) { return static_cast<std::uint64_t>(x); }
std::uint64_t as_f32(std::int64_t x) { return std::bit_cast<std::uint32_t>(static_cast<float>(x)); }
std::uint64_t as_bf16(std::int64_t x) { return as_f32(x) >> 16; }
std::uint64_t as_f16(std::int64_t x) {
  return x == 0 ? 0 : (as_f32(std::abs(x)) >> 13) - ((127 - 15) << 10) + (x < 0 ? 0x8000 : 0);
}

Matrix random_matrix(const Element& element, std::mt19937& random) {
  std::uniform_int_distribution<std::int64_t> values(element.least, element.greatest);
  Matrix matrix;
  for (auto& row : matrix) std::ranges::generate(row, [&] { return values(random); });
  return matrix;
}

/// Appends registers that hold `count` elements a lane. `value` is given the manual's groupID,
/// threadID_in_group and i.
void append(std::vector<Lanes>& registers, const Element& element, unsigned count,
            const std::function<std::int64_t(unsigned, unsigned, unsigned)>& value) {
  const unsigned per_register = 32 / element.bits;
  for (unsigned i = 0; i < count; ++i) {
    if (i % per_register == 0) registers.emplace_back();
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const std::uint64_t bits = element.encode(value(lane >> 2, lane % 4, i));
      registers.back()[lane] |= bits % (std::uint64_t{1} << element.bits)
                                << (i % per_register * element.bits);
    }
  }
}

void check_product(unsigned m, unsigned k, const std::string& types, const Element& a_element,
                   const Element& b_element, const Element& c_element) {
  const std::string mnemonic =
      "mma.sync.aligned.m" + std::to_string(m) + "n8k" + std::to_string(k) + ".row.col." + types;
  CAPTURE(mnemonic);
  std::mt19937 random(k);
  const Matrix a = random_matrix(a_element, random);
  const Matrix b = random_matrix(b_element, random);
  const Matrix c = random_matrix(c_element, random);
  const unsigned run = 32 / a_element.bits;

  std::vector<Lanes> inputs;
  append(inputs, a_element, m * k / 32, [&](unsigned group, unsigned thread, unsigned i) {
    return a[group + (i / run % 2 == 0 ? 0 : 8)]
            [thread * run + i % run + (i < 2 * run ? 0 : 4 * run)];
  });
  append(inputs, b_element, k / 4, [&](unsigned group, unsigned thread, unsigned i) {
    return b[thread * run + i % run + (i < run ? 0 : 4 * run)][group];
  });
  append(inputs, c_element, m / 4, [&](unsigned group, unsigned thread, unsigned i) {
    return c[group + (i < 2 ? 0 : 8)][thread * 2 + i % 2];
  });
  std::vector<Lanes> expected;
  append(expected, c_element, m / 4, [&](unsigned group, unsigned thread, unsigned i) {
    const unsigned row = group + (i < 2 ? 0 : 8);
    const unsigned column = thread * 2 + i % 2;
    std::int64_t total = c[row][column];
    for (unsigned j = 0; j < k; ++j) total += a[row][j] * b[j][column];
    return types.starts_with("satfinite") ? std::clamp<std::int64_t>(total, INT32_MIN, INT32_MAX)
                                          : total;
  });

  const isa::Form form = form_named(mnemonic, expected.size(), inputs.size());
  CHECK(form.whole_warp);
  CHECK(form.exact == (a_element.bits == 8));
  CHECK(evaluate(form, inputs) == expected);
}

TEST_CASE("integer mma wraps, or with satfinite clamps") {
  const Element s8{8, -128, 127, as_integer};
  const Element u8{8, 0, 255, as_integer};
  const Element high{32, INT32_MAX - 20000, INT32_MAX, as_integer};
  const Element low{32, INT32_MIN, INT32_MIN + 20000, as_integer};
  for (const auto& [m, k] : {std::pair(16U, 32U), std::pair(16U, 16U), std::pair(8U, 16U)}) {
    check_product(m, k, "s32.s8.s8.s32", s8, s8, high);
    check_product(m, k, "s32.u8.u8.s32", u8, u8, low);
    check_product(m, k, "satfinite.s32.u8.s8.s32", u8, s8, high);
    check_product(m, k, "satfinite.s32.s8.u8.s32", s8, u8, low);
  }
}

TEST_CASE("float mma is right where no sum is rounded") {
  const Element f16{16, -8, 8, as_f16};
  const Element bf16{16, -99, 99, as_bf16};
  const Element f32{32, -500, 500, as_f32};
  for (const unsigned k : {8U, 16U}) {
    check_product(16, k, "f32.f16.f16.f32", f16, f16, f32);
    check_product(16, k, "f16.f16.f16.f16", f16, f16, f16);
    check_product(16, k, "f32.bf16.bf16.f32", bf16, bf16, f32);
    check_product(16, k / 2, "f32.tf32.tf32.f32", f32, f32, f32);
  }
}

TEST_CASE("an mma of another layout or type has no form") {
  CHECK(!isa::find_form("mma.sync.aligned.m16n8k32.col.row.s32.s8.s8.s32", 4, 10));
  CHECK(!isa::find_form("mma.sync.aligned.m16n8k32.row.col.s32.s4.s4.s32", 4, 7));
  CHECK(!isa::find_form("mma.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", 4, 16));
}

}  // namespace
}  // namespace myelin::sim::test
