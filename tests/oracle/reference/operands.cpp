#include "reference/operands.hpp"

#include <cfloat>
#include <cmath>
#include <sstream>

#include <myelin/oracle/inputs.hpp>

namespace myelin::test {
namespace {

constexpr int kDraws = 6000;

std::vector<float> both_signs(std::initializer_list<std::uint32_t> fields,
                              std::initializer_list<std::uint32_t> fractions) {
  std::vector<float> values;
  for (const std::uint32_t field : fields) {
    for (const std::uint32_t fraction : fractions) {
      values.push_back(from_bits(field << 23 | fraction));
      values.push_back(-values.back());
    }
  }
  return values;
}

void add_crossed(std::vector<Operands>& all, oracle::Random& random) {
  const auto many =
      both_signs({0, 1, 2, 24, 63, 64, 103, 126, 127, 128, 151, 190, 191, 253, 254, 255},
                 {0, 1, 0x400000, 0x7FFFFE, 0x7FFFFF});
  for (const float a : many) {
    for (const float b : many) all.push_back({a, b, random.boundary()});
  }
  const auto few = both_signs({0, 1, 127, 254, 255}, {0, 0x7FFFFF});
  for (const float a : few) {
    for (const float b : few) {
      for (const float c : few) all.push_back({a, b, c});
    }
  }
}

/// Within two places of `value`, with either sign.
float beside(oracle::Random& random, double value) {
  const auto near = static_cast<float>(std::fmin(std::fabs(value), FLT_MAX));
  return from_bits((bits_of(near) + random.below(5) - 2) ^ (random.below(2) << 31));
}

void add_aimed(std::vector<Operands>& all, oracle::Random& random, double target) {
  for (int i = 0; i < kDraws / 2; ++i) {
    const float a = random.finite_boundary();
    all.push_back({a, beside(random, target / a), 0.0F});
    all.push_back({beside(random, target * a), a, -0.0F});
    // A product of about one last place, added to the target or taken from it.
    const double nudge = std::ldexp(target, -22 - static_cast<int>(random.below(5)));
    all.push_back({a, beside(random, nudge / a), beside(random, target)});
    all.push_back({beside(random, target), beside(random, nudge), 0.0F});
  }
}

void add_ties_and_cancellations(std::vector<Operands>& all, oracle::Random& random) {
  for (int i = 0; i < kDraws; ++i) {
    const float a = random.finite_boundary();
    const float b = random.finite_boundary();
    const double half_place = std::ldexp(1.0, std::ilogb(std::fmax(std::fabs(a), FLT_MIN)) - 24);
    all.push_back({a, beside(random, half_place), b});
    all.push_back({b, beside(random, half_place / b), a});
    all.push_back({a, beside(random, a), b});
    all.push_back({a, b, beside(random, static_cast<double>(a) * b)});
    // A product of 25 bits that is a tie, which any addend breaks, however small.
    const auto odd = [&] { return static_cast<float>(4097 + 2 * random.below(800)); };
    all.push_back({odd(), odd(), b});
  }
}

}  // namespace

const std::vector<Operands>& hard_operands() {
  static const std::vector<Operands> operands = [] {
    oracle::Random random(8);
    std::vector<Operands> all;
    add_crossed(all, random);
    for (const double target : {0x1p-126, 1.0, 0x1p128}) add_aimed(all, random, target);
    add_ties_and_cancellations(all, random);
    for (int i = 0; i < kDraws; ++i) {
      all.push_back({random.boundary(), random.boundary(), random.boundary()});
      all.push_back({random.uniform(), random.uniform(), random.uniform()});
    }
    return all;
  }();
  return operands;
}

std::string first_difference(const Operation& expected, const Operation& actual) {
  for (const auto& [a, b, c] : hard_operands()) {
    if (expected(a, b, c) == actual(a, b, c)) continue;
    std::ostringstream text;
    text << std::hex << "operands " << bits_of(a) << ' ' << bits_of(b) << ' ' << bits_of(c)
         << ": expected " << expected(a, b, c) << ", got " << actual(a, b, c);
    return text.str();
  }
  return kNoDifference;
}

}  // namespace myelin::test
