#include <myelin/oracle/floats.hpp>

#include <bit>
#include <utility>

namespace myelin::oracle {
namespace {

constexpr std::uint32_t kSignBit = 0x80000000;
constexpr std::uint32_t kInfinityBits = 0x7F800000;
constexpr std::uint32_t kNanBits = 0x7FFFFFFF;
constexpr int kFractionBits = 23;
constexpr int kBias = 127;
constexpr std::uint32_t kHiddenBit = 1U << kFractionBits;

/// (-1)^negative * significand * 2^exponent. An odd significand may stand for an inexact one.
struct Number {
  bool negative;
  std::uint64_t significand;
  int exponent;
};

std::uint32_t bits_of(float x) { return std::bit_cast<std::uint32_t>(x); }
std::uint32_t magnitude_of(float x) { return bits_of(x) & ~kSignBit; }
bool is_negative(float x) { return (bits_of(x) & kSignBit) != 0; }
bool is_zero(float x) { return magnitude_of(x) < kHiddenBit; }
bool is_infinite(float x) { return magnitude_of(x) == kInfinityBits; }

float compose(bool negative, std::uint32_t magnitude) {
  return std::bit_cast<float>((negative ? kSignBit : 0) | magnitude);
}
float nan() { return compose(false, kNanBits); }

/// The one place where inputs are flushed.
Number unpack(float x) {
  if (is_zero(x)) return {is_negative(x), 0, 0};
  const int field = static_cast<int>(magnitude_of(x) >> kFractionBits);
  return {is_negative(x), (bits_of(x) % kHiddenBit) | kHiddenBit, field - kBias - kFractionBits};
}

int width_of(std::uint64_t value) { return 64 - std::countl_zero(value); }

/// value / 2^places, to the nearest, ties to even. Negative places multiply.
std::uint64_t shift_rounding(std::uint64_t value, int places) {
  if (places <= 0) return value << -places;
  if (places >= 64) return 0;
  const std::uint64_t kept = value >> places;
  const std::uint64_t lost = value - (kept << places);
  const std::uint64_t half = std::uint64_t{1} << (places - 1);
  return kept + (lost > half || (lost == half && kept % 2 == 1) ? 1 : 0);
}

/// The one place where results are rounded, and then flushed.
float round(Number x) {
  if (x.significand == 0) return compose(x.negative, 0);
  int excess = width_of(x.significand) - (kFractionBits + 1);
  std::uint64_t kept = shift_rounding(x.significand, excess);
  if (kept == 2 * kHiddenBit) {
    kept = kHiddenBit;
    ++excess;
  }
  const int field = x.exponent + excess + kFractionBits + kBias;
  if (field < 1) return compose(x.negative, 0);
  if (field > 2 * kBias) return compose(x.negative, kInfinityBits);
  return compose(x.negative, static_cast<std::uint32_t>(field) * kHiddenBit + kept % kHiddenBit);
}

/// Moves the leading bit to place 61, which leaves room for a carry.
Number widen(Number x) {
  const int places = 62 - width_of(x.significand);
  return {x.negative, x.significand << places, x.exponent - places};
}

/// Significands have at most 48 bits. Bits that fall off the end make the result odd.
Number sum(Number a, Number b) {
  if (a.significand == 0 && b.significand == 0) return {a.negative && b.negative, 0, 0};
  if (a.significand == 0) return b;
  if (b.significand == 0) return a;
  a = widen(a);
  b = widen(b);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);

  const int gap = a.exponent - b.exponent;
  std::uint64_t aligned = gap < 64 ? b.significand >> gap : 0;
  if (gap >= 64 || aligned << gap != b.significand) aligned |= 1;
  if (a.negative == b.negative) return {a.negative, a.significand + aligned, a.exponent};
  return {a.negative && a.significand != aligned, a.significand - aligned, a.exponent};
}

std::uint64_t floor_sqrt(std::uint64_t value) {
  std::uint64_t root = 0;
  for (std::uint64_t bit = std::uint64_t{1} << 31; bit != 0; bit >>= 1) {
    if ((root | bit) * (root | bit) <= value) root |= bit;
  }
  return root;
}

/// An integer that orders like the float.
std::int64_t rank_of(float x) {
  const std::int64_t magnitude = magnitude_of(flush(x));
  return is_negative(x) ? -magnitude : magnitude;
}

}  // namespace

bool is_nan(float x) { return magnitude_of(x) > kInfinityBits; }
bool is_finite(float x) { return magnitude_of(x) < kInfinityBits; }

float flush(float x) {
  if (is_nan(x)) return nan();
  return is_zero(x) ? compose(is_negative(x), 0) : x;
}

float scaled_fma(float a, float b, int exponent, float c) {
  if (is_nan(a) || is_nan(b) || is_nan(c)) return nan();
  const bool negative = is_negative(a) != is_negative(b);
  if (is_infinite(a) || is_infinite(b)) {
    if (is_zero(a) || is_zero(b) || (is_infinite(c) && is_negative(c) != negative)) return nan();
    return compose(negative, kInfinityBits);
  }
  if (is_infinite(c)) return c;
  const Number x = unpack(a);
  const Number y = unpack(b);
  const Number product{negative, x.significand * y.significand, x.exponent + y.exponent + exponent};
  return round(sum(product, unpack(c)));
}

float fma(float a, float b, float c) { return scaled_fma(a, b, 0, c); }
float add(float a, float b) { return fma(a, 1.0F, b); }
// Adding -0 changes nothing, not even the sign of a zero.
float mul(float a, float b) { return fma(a, b, compose(true, 0)); }

float div(float a, float b) {
  if (is_nan(a) || is_nan(b)) return nan();
  if ((is_zero(a) && is_zero(b)) || (is_infinite(a) && is_infinite(b))) return nan();
  const bool negative = is_negative(a) != is_negative(b);
  if (is_infinite(a) || is_zero(b)) return compose(negative, kInfinityBits);
  if (is_zero(a) || is_infinite(b)) return compose(negative, 0);

  constexpr int kExtraBits = 38;
  const Number x = unpack(a);
  const Number y = unpack(b);
  const std::uint64_t dividend = x.significand << kExtraBits;
  const std::uint64_t inexact = dividend % y.significand != 0 ? 1 : 0;
  return round(
      {negative, (dividend / y.significand) | inexact, x.exponent - y.exponent - kExtraBits});
}

float sqrt(float x) {
  if (is_zero(x)) return flush(x);
  if (is_nan(x) || is_negative(x)) return nan();
  if (is_infinite(x)) return x;

  const Number n = unpack(x);
  const int places = n.exponent % 2 == 0 ? 36 : 37;
  const std::uint64_t square = n.significand << places;
  const std::uint64_t root = floor_sqrt(square);
  const std::uint64_t inexact = root * root != square ? 1 : 0;
  return round({false, root | inexact, (n.exponent - places) / 2});
}

float to_float(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return round({value < 0, value < 0 ? 0 - bits : bits, 0});
}

std::int64_t to_integer(float x, int exponent) {
  if (is_zero(x)) return 0;
  const Number n = unpack(x);
  const auto magnitude =
      static_cast<std::int64_t>(shift_rounding(n.significand, -(n.exponent + exponent)));
  return n.negative ? -magnitude : magnitude;
}

int exponent_of(float x) { return is_zero(x) ? 0 : unpack(x).exponent + kFractionBits + 1; }

bool less(float a, float b) { return !is_nan(a) && !is_nan(b) && rank_of(a) < rank_of(b); }

}  // namespace myelin::oracle
