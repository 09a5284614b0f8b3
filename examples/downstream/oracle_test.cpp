// Holds a project's own functions to myelin's oracles, on seeded inputs.
#include <array>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <myelin/oracle.hpp>

namespace {

namespace oracle = myelin::oracle;

// The code under test.

std::vector<std::uint32_t> my_pack(std::span<const std::int8_t> trits) {
  std::vector<std::uint32_t> words((trits.size() + 15) / 16);
  for (std::size_t i = 0; i < trits.size(); ++i) {
    const std::uint32_t code = (trits[i] > 0 ? 1U : 0U) | (trits[i] < 0 ? 2U : 0U);
    words[i / 16] |= code << (2 * (i % 16));
  }
  return words;
}

float my_dot(std::span<const std::int8_t> trits, float scale, std::span<const std::int8_t> x) {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < trits.size(); ++i) sum += trits[i] * x[i];
  return scale * static_cast<float>(sum);
}

// The tests.

std::optional<oracle::Mismatch> check_pack(oracle::Random random, std::size_t length) {
  const auto trits = random.trits(length);
  return oracle::compare(oracle::pack_ternary(trits), my_pack(trits));
}

std::optional<oracle::Mismatch> check_dot(oracle::Random random, std::size_t length) {
  const auto trits = random.trits(length);
  const float scale = 1 + random.unit();
  std::vector<std::int8_t> x(length);
  for (auto& value : x) value = static_cast<std::int8_t>(random.next());

  const myelin::TernaryMatrix row{{1, length, length}, oracle::pack_ternary(trits), {scale}};
  return oracle::compare(oracle::ternary_gemv(row, x), std::array{my_dot(trits, scale, x)});
}

}  // namespace

int main() {
  int failures = 0;
  for (const std::size_t length : {1, 15, 16, 17, 1000}) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      const auto expect = [&](const char* op, const std::optional<oracle::Mismatch>& mismatch) {
        if (!mismatch) return;
        std::cout << oracle::report(*mismatch, op, "K=" + std::to_string(length), seed) << '\n';
        ++failures;
      };
      expect("my_pack", check_pack(oracle::Random(seed), length));
      expect("my_dot", check_dot(oracle::Random(seed), length));
    }
  }
  return failures == 0 ? 0 : 1;
}
