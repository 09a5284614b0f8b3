#include <myelin/oracle/inputs.hpp>

#include <algorithm>
#include <array>
#include <bit>

#include <myelin/oracle/floats.hpp>

namespace myelin::oracle {
namespace {

constexpr std::uint32_t kFractionMask = 0x7FFFFF;

std::uint32_t boundary_exponent_field(Random& random) {
  // Subnormal, just normal, 24 above that, square roots of the limits, near 1, near 2^24, huge.
  constexpr std::array<std::uint32_t, 24> kFields = {0,   0,   1,   2,   22,  23,  24,  63,
                                                     64,  103, 104, 126, 127, 127, 128, 150,
                                                     151, 190, 191, 246, 247, 253, 254, 255};
  if (random.below(8) == 0) return random.below(256);
  return kFields[random.below(kFields.size())];
}

std::uint32_t boundary_fraction(Random& random) {
  const std::uint32_t bit = 1U << random.below(23);
  const auto noise = static_cast<std::uint32_t>(random.next());
  const std::array<std::uint32_t, 9> fractions = {0,       0,    1,          kFractionMask, bit,
                                                  bit - 1, ~bit, ~(bit - 1), noise};
  return fractions[random.below(fractions.size())] & kFractionMask;
}

template <class T>
std::vector<T> repeat(Random& random, T (Random::*draw)(), std::size_t count) {
  std::vector<T> values(count);
  std::ranges::generate(values, [&] { return (random.*draw)(); });
  return values;
}

}  // namespace

std::uint64_t Random::next() {
  state_ += 0x9E3779B97F4A7C15;
  std::uint64_t z = state_;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

std::uint64_t Random::below(std::uint64_t bound) { return bound == 0 ? 0 : next() % bound; }

// Both conversions and products are exact, so the FPU's mode has no say.
float Random::unit() { return static_cast<float>(static_cast<int>(next() >> 40)) * 0x1p-24F; }
float Random::uniform() {
  return static_cast<float>(static_cast<int>(next() >> 40) - (1 << 23)) * 0x1p-23F;
}

float Random::boundary() {
  const auto sign = static_cast<std::uint32_t>(below(2));
  const std::uint32_t field = boundary_exponent_field(*this);
  return std::bit_cast<float>(sign << 31 | field << 23 | boundary_fraction(*this));
}

float Random::finite_boundary() {
  for (;;) {
    if (const float value = boundary(); is_finite(value)) return value;
  }
}

std::int8_t Random::trit() { return static_cast<std::int8_t>(static_cast<int>(below(3)) - 1); }

std::vector<float> Random::uniforms(std::size_t count) {
  return repeat(*this, &Random::uniform, count);
}
std::vector<float> Random::boundaries(std::size_t count) {
  return repeat(*this, &Random::boundary, count);
}
std::vector<std::int8_t> Random::trits(std::size_t count) {
  return repeat(*this, &Random::trit, count);
}

}  // namespace myelin::oracle
