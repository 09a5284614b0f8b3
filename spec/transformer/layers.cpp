// The ops in which a token needs no other. docs/transformer.md has the bounds.
#include <myelin/spec/transformer.hpp>

#include <algorithm>
#include <limits>

#include <myelin/elementary_constants.hpp>
#include <myelin/sizes.hpp>
#include <myelin/turn_constants.hpp>

#include "spec/transformer/judging.hpp"

namespace myelin::spec {
namespace {

using Floats = std::span<const float>;

Enclosure product_of(float a, float b) {
  Enclosure product = Enclosure::of(a);
  product.multiply_by(b);
  return product;
}

/// 1 / sqrt(mean(x^2) + epsilon), or nothing at the ends of the range of floats.
std::optional<Enclosure> norm_factor(Floats row, float epsilon) {
  Exact squares;
  bool infinite = false;
  for (const float x : row) {
    if (kind_of(x) == Kind::Nan) return Enclosure::of(x);
    infinite |= kind_of(x) != Kind::Finite;
    squares += multiply(value_of(x), x);
  }
  if (infinite || squares >= power_of_two(kMaxExponent + 2)) return Enclosure();
  const Exact power = squares / row.size() + value_of(epsilon);
  if (squares.is_zero() && power.is_zero()) {
    return Enclosure::of(std::numeric_limits<float>::infinity());
  }
  if (std::max(squares, power) >= power_of_two(kMaxExponent) || power < power_of_two(-100)) {
    return std::nullopt;
  }
  // A run, its slot and the halvings. Then the count, the mean, epsilon, and any flushes.
  const std::size_t runs = ceil_div(row.size(), detail::kNormRun);
  const std::size_t roundings = detail::kNormRun + ceil_div(runs, detail::kNormSlots) +
                                halvings(std::min<std::size_t>(runs, detail::kNormSlots)) + 4;
  const Exact factor = inverse_root(power);
  return Enclosure(factor, whole_bound(factor * (roundings + 4) / 2));
}

Enclosure silu_of(float x) {
  if (kind_of(x) != Kind::Finite) return product_of(x, kind_of(x) == Kind::PlusInfinity ? 1 : 0);
  const Exact one = power_of_two(0);
  const Exact e = exp_of(-abs(value_of(x)));
  const bool negative = value_of(x) < 0;
  const Exact y = multiply(times(negative ? e : one, reciprocal(one + e)), x);
  // exp above the line, half of it below, a product and a sum.
  const Exact error = multiply(abs(y), detail::kExpWorstError) * 3 / 2 + 2 * abs(y);
  const bool may_flush = negative && e < power_of_two(kMinExponent + 1);
  Enclosure result(y, may_flush ? Exact(abs(y)) : whole_bound(error));
  result.round();
  return result;
}

/// The product of two numbers of at most 2^19, to the last unit.
Exact fine_product(const Exact& a, const Exact& b) { return a * b / power_of_two(0); }

Exact fine_power(Exact base, std::size_t exponent) {
  Exact power = power_of_two(0);
  for (; exponent != 0; exponent /= 2, base = fine_product(base, base)) {
    if (exponent % 2 == 1) power = fine_product(power, base);
  }
  return power;
}

Exact arctangent_of_inverse(unsigned x) {
  Exact sum;
  Exact power = power_of_two(0) / x;
  for (int k = 1; !power.is_zero(); k += 2, power = -power / (x * x)) sum += power / k;
  return sum;
}

/// 2 pi, by Machin's formula.
const Exact& radians_in_turn() {
  static const Exact value = 32 * arctangent_of_inverse(5) - 8 * arctangent_of_inverse(239);
  return value;
}

/// What the sine of `angle` / 2^64 turns may come out as.
Enclosure sine_of(std::uint64_t angle) {
  constexpr std::uint64_t kHalfTurn = std::uint64_t{1} << 63;
  const std::uint64_t folded = std::min(angle % kHalfTurn, kHalfTurn - angle % kHalfTurn);
  const Exact x = radians_in_turn() * folded >> 64;
  const Exact square = times(x, x);
  Exact sine;
  Exact term = x;
  for (int k = 2; k < 24; k += 2) {
    sine += term;
    term = -times(term, square) / (k * (k + 1));
  }
  // The polynomial's error, and the angle's, which is cut to 2^-32 turns.
  static const Exact error =
      (value_of(detail::kSineWorstError) >> kPrecision) + (radians_in_turn() >> 32);
  return Enclosure(angle < kHalfTurn ? sine : -sine, error);
}

/// a x first + b x second, of which the second product is rounded too.
Enclosure turned(float a, Enclosure first, float b, Enclosure second) {
  first.multiply_by(a);
  second.multiply_by(b);
  second.round();
  first.add(second);
  first.round();
  return first;
}

template <class Due>
Finding check_pairs(Floats a, Floats b, Floats y, const Due& due) {
  require_input({"b", b.size(), 1, a.size()});
  require_output({"y", y.size(), 1, a.size()});
  for (std::size_t i = 0; i < y.size(); ++i) {
    const float value = due(a[i], b[i]);
    if (!is_value(y[i], value)) return violation("y", i, show(y[i]), show(value));
  }
  return std::nullopt;
}

}  // namespace

Finding check_matmul(Floats a, Floats b, const MatmulShape& shape, Floats c) {
  require_input({"a", a.size(), shape.m, shape.k});
  require_input({"b", b.size(), shape.k, shape.n});
  require_output({"c", c.size(), shape.m, shape.n});
  const bool transposed = shape.layout == MatmulLayout::NByK;
  for (std::size_t i = 0; i < c.size(); ++i) {
    Enclosure total;
    Enclosure chunk;
    for (std::size_t j = 0; j < shape.k; ++j) {
      const float weight = b[transposed ? i % shape.n * shape.k + j : j * shape.n + i % shape.n];
      chunk.add(product_of(a[i / shape.n * shape.k + j], weight));
      chunk.round();
      if ((j + 1) % detail::kMatmulChunk != 0 && j + 1 != shape.k) continue;
      total.add(std::exchange(chunk, Enclosure()));
      if (j >= detail::kMatmulChunk) total.round();
    }
    if (auto wrong = judge("c", c, i, total)) return wrong;
  }
  return std::nullopt;
}

Finding check_rms_norm(Floats x, Floats weights, const NormShape& shape, float epsilon, Floats y) {
  require_input({"x", x.size(), shape.rows, shape.columns});
  require_input({"weights", weights.size(), 1, shape.columns});
  require_output({"y", y.size(), shape.rows, shape.columns});
  if (kind_of(epsilon) != Kind::Finite || value_of(epsilon) < 0) {
    throw std::invalid_argument("epsilon must be finite and not negative");
  }
  for (std::size_t first = 0; first < y.size(); first += shape.columns) {
    const auto factor = norm_factor(x.subspan(first, shape.columns), epsilon);
    for (std::size_t i = 0; factor && i < shape.columns; ++i) {
      Enclosure result = *factor;
      for (const float next : {x[first + i], weights[i]}) {
        result.multiply_by(next);
        result.round();
      }
      if (auto wrong = judge("y", y, first + i, result)) return wrong;
    }
  }
  return std::nullopt;
}

Finding check_rope_frequencies(float theta, std::span<const std::uint64_t> frequencies) {
  const Exact one = power_of_two(0);
  if (kind_of(theta) != Kind::Finite || value_of(theta) < one) {
    throw std::invalid_argument("theta must be finite and at least 1");
  }
  // theta^(-1 / pairs), a bit at a time.
  const Exact inverse = one * one / value_of(theta);
  Exact ratio;
  for (int bit = -1; bit > -100; --bit) {
    const Exact larger = ratio + power_of_two(bit);
    if (fine_power(larger, frequencies.size()) <= inverse) ratio = larger;
  }
  Exact turns = one * one / radians_in_turn();
  for (std::size_t i = 0; i < frequencies.size(); ++i, turns = fine_product(turns, ratio)) {
    if (abs(frequencies[i] * one - (turns << 64)) > detail::kFrequencyWorstError * one) {
      const auto due = Exact((turns << 64) / one).convert_to<std::uint64_t>();
      return violation(
          "frequencies", i, std::to_string(frequencies[i]),
          "within " + std::to_string(detail::kFrequencyWorstError) + " of " + std::to_string(due));
    }
  }
  return std::nullopt;
}

Finding check_rope(Floats x, std::span<const std::uint32_t> positions,
                   std::span<const std::uint64_t> frequencies, const RopeShape& shape, Floats y) {
  const std::size_t width = size_of_both(shape.heads, shape.head_size);
  const std::size_t pairs = frequencies.size();
  require_input({"x", x.size(), shape.tokens, width});
  require_input({"positions", positions.size(), 1, shape.tokens});
  require_input({"a head", shape.head_size, 2, pairs});
  require_output({"y", y.size(), shape.tokens, width});
  const bool interleaved = shape.pairing == RopePairing::Interleaved;
  std::vector<std::pair<Enclosure, Enclosure>> turns(pairs);
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (std::size_t pair = 0; i % width == 0 && pair < pairs; ++pair) {
      const std::uint64_t angle = positions[i / width] * frequencies[pair];
      turns[pair] = {sine_of(angle), sine_of(angle + (std::uint64_t{1} << 62))};
    }
    const std::size_t column = i % shape.head_size;
    if (column >= 2 * pairs) {
      if (!is_copy(y[i], x[i])) return violation("y", i, show(y[i]), show(x[i]));
      continue;
    }
    const auto& [sine, cosine] = turns[interleaved ? column / 2 : column % pairs];
    const std::size_t gap = interleaved ? 1 : pairs;
    const Enclosure due = column / gap % 2 == 0 ? turned(x[i], cosine, -x[i + gap], sine)
                                                : turned(x[i - gap], sine, x[i], cosine);
    if (auto wrong = judge("y", y, i, due)) return wrong;
  }
  return std::nullopt;
}

Finding check_silu(Floats x, Floats y) {
  require_output({"y", y.size(), 1, x.size()});
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (auto wrong = judge("y", y, i, silu_of(x[i]))) return wrong;
  }
  return std::nullopt;
}

Finding check_add(Floats a, Floats b, Floats y) {
  return check_pairs(a, b, y, [](float left, float right) { return nearest_fma(left, 1, right); });
}

Finding check_mul(Floats a, Floats b, Floats y) {
  return check_pairs(a, b, y, [](float left, float right) { return nearest_fma(left, right, 0); });
}

}  // namespace myelin::spec
