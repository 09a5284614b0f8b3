// The oracles against known answers and the C library, and what the spec allows and forbids.
#include <cmath>
#include <limits>
#include <numbers>

#include <myelin/oracle.hpp>
#include <myelin/spec/transformer.hpp>

#include "backends/cpu/floats.hpp"
#include "backends/cpu/transformer/halves.hpp"
#include "bits/transformer.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using bits::kInfinity;
using Floats = std::vector<float>;
using Halves = std::vector<std::uint16_t>;
using Words = std::vector<std::uint32_t>;
using Finding = std::optional<spec::Violation>;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// The oracle's result must pass, and with any one element `error` off must fail at that element.
void require_tight(const Floats& result, float error,
                   const std::function<Finding(const Floats&)>& check) {
  const Finding own = check(result);
  REQUIRE((own ? own->message : "").empty());
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (const float wrong : {result[i] + error, result[i] - error, kNan, kInfinity}) {
      Floats changed = result;
      changed[i] = wrong;
      const Finding finding = check(changed);
      REQUIRE((finding ? finding->index : result.size()) == i);
    }
  }
}

double error_at(std::uint32_t angle, const SineAndCosine& ours) {
  const double radians = angle * 0x1p-31 * std::numbers::pi;
  return std::max(std::abs(ours.sin - std::sin(radians)), std::abs(ours.cos - std::cos(radians))) *
         0x1p24;
}

// It takes minutes, so it runs only when named. docs/numerics.md says when to.
TEST_CASE("sin and cos keep to their bound at every angle", "[.][sweep]") {
  REQUIRE(cpu::has_native_math());
  const cpu::FloatMode mode;
  std::pair<double, std::uint32_t> worst;
  cpu::with_native_math([&]<class Math>(Math /*math*/) {
    // The other quarter turns only swap the two and their signs.
    for (std::uint32_t angle = 0; angle < 1U << 30; ++angle) {
      worst = std::max(worst, {error_at(angle, bits::sin_cos<Math>(angle)), angle});
    }
  });
  WARN(worst.first << " x 2^-24 at 0x" << std::hex << worst.second);
  CHECK(worst.first <= detail::kSineWorstError);
}

TEST_CASE("the shipped sin and cos are the oracle's, and near the C library's") {
  oracle::Random random(1);
  Words angles{0,          1,          0x1FFFFFFF, 0x20000000, 0x20075A50,
               0x40000000, 0xDFFFFFFF, 0xE0000000, 0xFFFFFFFF};
  while (angles.size() < 20000) angles.push_back(random.next());
  for (const std::uint32_t angle : angles) {
    const SineAndCosine due = oracle::sin_cos(angle);
    const SineAndCosine shipped = bits::sin_cos<cpu::ModelMath>(angle);
    REQUIRE((oracle::same_bits(due.sin, shipped.sin) && oracle::same_bits(due.cos, shipped.cos)));
    REQUIRE(error_at(angle, due) <= detail::kSineWorstError);
  }
}

TEST_CASE("rope is within 2e-7 of the C library at position one million, and at the last") {
  constexpr std::size_t kPairs = 64;
  const std::uint32_t position = GENERATE(1000000U, 0xFFFFFFFFU);
  const float theta = GENERATE(10000.0F, 500000.0F);
  const Floats x = oracle::Random(2).uniforms(2 * kPairs);
  const auto frequencies = oracle::rope_frequencies(kPairs, theta);
  const RopeShape shape{1, 1, 2 * kPairs};
  const Floats y = oracle::rope(x, Words{position}, frequencies, shape);
  for (std::size_t i = 0; i < kPairs; ++i) {
    const long double angle = position * std::pow<long double>(theta, -1.0L * i / kPairs);
    const long double a = x[i];
    const long double b = x[i + kPairs];
    CHECK(std::abs(y[i] - (a * std::cos(angle) - b * std::sin(angle))) < 2e-7);
    CHECK(std::abs(y[i + kPairs] - (a * std::sin(angle) + b * std::cos(angle))) < 2e-7);
  }
  require_tight(y, 5e-7F, [&](const Floats& claimed) {
    return spec::check_rope(x, Words{position}, frequencies, shape, claimed);
  });
}

TEST_CASE("the frequencies keep to their bound for any theta, and others do not") {
  oracle::Random random(3);
  for (int i = 0; i < 100; ++i) {
    const float theta =
        bits::float_of(0x3F800000 + random.below(i % 2 == 0 ? 0x40000000 : 0xA000000));
    auto frequencies = oracle::rope_frequencies(1 + random.below(128), theta);
    REQUIRE_FALSE(spec::check_rope_frequencies(theta, frequencies));
    frequencies.back() += 2 * detail::kFrequencyWorstError + 1;
    REQUIRE(spec::check_rope_frequencies(theta, frequencies));
  }
}

TEST_CASE("the specs of the layers forbid small errors") {
  const Floats a = oracle::Random(4).uniforms(300);
  const Floats b = oracle::Random(5).uniforms(600);
  const Floats x(a.begin(), a.begin() + 20);
  for (const MatmulLayout layout : {MatmulLayout::KByN, MatmulLayout::NByK}) {
    const MatmulShape shape{2, 150, 4, layout};
    require_tight(oracle::matmul(a, b, shape), 1e-4F,
                  [&](const Floats& c) { return spec::check_matmul(a, b, shape, c); });
  }
  require_tight(oracle::rms_norm(x, b, {2, 10}, 0.01F), 2e-6F,
                [&](const Floats& y) { return spec::check_rms_norm(x, b, {2, 10}, 0.01F, y); });
  require_tight(oracle::silu(x), 4e-7F, [&](const Floats& y) { return spec::check_silu(x, y); });
  require_tight(oracle::elementwise_add(x, b), 1e-7F,
                [&](const Floats& y) { return spec::check_add(x, b, y); });
  require_tight(oracle::elementwise_mul(x, b), 1e-7F,
                [&](const Floats& y) { return spec::check_mul(x, b, y); });
}

TEST_CASE("the spec of attention forbids small errors, in padding too") {
  const AttentionShape shape{{2, 140, 2, 3}, 2, 4};
  const Floats q = oracle::Random(6).uniforms(48);
  const Halves k = oracle::to_halves(oracle::Random(7).uniforms(1680));
  const Halves v = oracle::to_halves(oracle::Random(8).uniforms(1680));
  const Words lengths{140, 1};
  require_tight(oracle::attention(q, k, v, lengths, shape), 2e-5F,
                [&](const Floats& y) { return spec::check_attention(q, k, v, lengths, shape, y); });
}

TEST_CASE("every half survives a cache, and floats between halves go to the nearest") {
  Halves all(1 << 16);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = i;
  const KvShape shape{1, 1, 1, all.size()};
  const Words length{1};
  Floats wide = oracle::kv_cache_read(all, all, length, shape, 1).k;
  REQUIRE_FALSE(spec::check_kv_cache_read(all, length, shape, 1, wide));
  for (const std::uint16_t half : all) {
    REQUIRE(oracle::same_bits(cpu::widen(half), wide[half]));
    REQUIRE(cpu::narrow(wide[half]) == (std::isnan(wide[half]) ? 0x7FFF : half));
  }
  // Halfway to the next half, and a last place to either side of that.
  for (const int nudge : {-1, 0, 1}) {
    Floats between(all.size());
    for (std::size_t i = 0; i + 1 < all.size(); ++i) {
      const float next = std::isinf(wide[i + 1]) ? std::copysign(65536.0F, wide[i]) : wide[i + 1];
      between[i] = bits::float_of(bits::bits_of((wide[i] + next) / 2) + nudge);
    }
    Halves rounded = oracle::to_halves(between);
    for (std::size_t i = 0; i < all.size(); ++i) REQUIRE(cpu::narrow(between[i]) == rounded[i]);
    REQUIRE_FALSE(spec::check_kv_cache_write(between, length, shape, 1, all, rounded));
    rounded[0x3C00] ^= 1;
    CHECK(spec::check_kv_cache_write(between, length, shape, 1, all, rounded));
  }
  CHECK(spec::check_kv_cache_write(wide, Words{0}, shape, 1, all, Halves(all.size())));
  wide[0] = -0.0F;
  CHECK(spec::check_kv_cache_read(all, length, shape, 1, wide));
}

TEST_CASE("the oracles and specs refuse sizes that do not fit") {
  const Floats x(6);
  const Halves cache(6);
  const Words one{1};
  const auto refused = [](const auto& call) { CHECK_THROWS_AS(call(), std::invalid_argument); };
  refused([&] { return oracle::matmul(x, x, {2, 3, 3}); });
  refused([&] { return spec::check_matmul(x, x, {2, 3, 2}, x); });
  refused([&] { return oracle::rms_norm(x, x, {1, 6}, -1); });
  refused([&] { return oracle::rope(x, one, oracle::rope_frequencies(4, 2), {1, 1, 6}); });
  refused([&] { return oracle::rope_frequencies(4, 0.5F); });
  refused([&] { return oracle::attention(x, cache, cache, one, {{1, 1, 2, 2}, 1, 3}); });
  refused([&] { return spec::check_attention(x, cache, cache, one, {{1, 1, 2, 2}, 1, 3}, x); });
  refused([&] { return oracle::kv_cache_read(cache, cache, one, {1, 7, 1, 1}, 1); });
}

}  // namespace
}  // namespace myelin
