#include "spec/enclosure.hpp"

#include <algorithm>
#include <utility>

namespace myelin::spec {
namespace {

const Exact& smallest_normal() {
  static const Exact value = power_of_two(kMinExponent);
  return value;
}

/// Halfway from FLT_MAX to 2^128: the least magnitude that rounds to infinity.
const Exact& overflow_threshold() {
  static const Exact value =
      power_of_two(kMaxExponent + 1) - power_of_two(kMaxExponent - kPrecision);
  return value;
}

bool fits_precision(const Exact& magnitude) { return msb(magnitude) - lsb(magnitude) < kPrecision; }

}  // namespace

Exact half_ulp(const Exact& reach) { return power_of_two(floor_log2(reach) - kPrecision); }

Enclosure::Enclosure(Exact exact, Exact bound)
    : exact_(std::move(exact)), bound_(std::move(bound)) {}

Enclosure Enclosure::of(float x) {
  Enclosure input(value_of(x));
  input.kinds_ = only(kind_of(x));
  return input;
}

void Enclosure::add(const Enclosure& term) {
  exact_ += term.exact_;
  bound_ += term.bound_;

  // A finite value changes no kind, equal kinds stay, and any other pair is NaN.
  Kinds kinds = kinds_ & term.kinds_;
  if (can_be(Kind::Finite)) kinds |= term.kinds_;
  if (term.can_be(Kind::Finite)) kinds |= kinds_;
  if (can_be(Kind::Nan) || term.can_be(Kind::Nan) ||
      (can_be(Kind::PlusInfinity) && term.can_be(Kind::MinusInfinity)) ||
      (can_be(Kind::MinusInfinity) && term.can_be(Kind::PlusInfinity))) {
    kinds |= only(Kind::Nan);
  }
  kinds_ = kinds;
}

Enclosure::Kinds Enclosure::kinds_of_product(float factor) const {
  const Kind kind = kind_of(factor);
  if (kind == Kind::Nan) return only(Kind::Nan);
  if (kind == Kind::Finite && kinds_ == only(Kind::Finite)) return kinds_;

  const auto infinity = [](int sign) {
    if (sign == 0) return only(Kind::Nan);
    return only(sign > 0 ? Kind::PlusInfinity : Kind::MinusInfinity);
  };
  const int sign = kind == Kind::Finite         ? value_of(factor).sign()
                   : kind == Kind::PlusInfinity ? 1
                                                : -1;
  Kinds kinds = kinds_ & only(Kind::Nan);
  if (can_be(Kind::PlusInfinity)) kinds |= infinity(sign);
  if (can_be(Kind::MinusInfinity)) kinds |= infinity(-sign);
  if (!can_be(Kind::Finite)) return kinds;
  if (kind == Kind::Finite) return kinds | only(Kind::Finite);
  // An infinite factor meets every sign that the finite value can have.
  for (int own = (exact_ - bound_).sign(); own <= (exact_ + bound_).sign(); ++own) {
    kinds |= infinity(own * sign);
  }
  return kinds;
}

void Enclosure::multiply_by(float factor) {
  kinds_ = kinds_of_product(factor);
  exact_ = multiply(exact_, factor);
  bound_ = abs(multiply(bound_, factor));
}

void Enclosure::allow_overflow() {
  if (exact_ + bound_ >= overflow_threshold()) kinds_ |= only(Kind::PlusInfinity);
  if (exact_ - bound_ <= -overflow_threshold()) kinds_ |= only(Kind::MinusInfinity);
  if (abs(exact_) - bound_ >= overflow_threshold()) kinds_ &= ~only(Kind::Finite);
}

void Enclosure::round() {
  if (!can_be(Kind::Finite) || (exact_.is_zero() && bound_.is_zero())) return;
  const Exact magnitude = abs(exact_);
  const Exact reach = magnitude + bound_;
  const bool can_flush = magnitude < bound_ + smallest_normal();
  if (reach >= overflow_threshold()) allow_overflow();

  // A result that is neither flushed nor infinite has a normal exponent.
  if (!bound_.is_zero() || !fits_precision(magnitude)) {
    bound_ += half_ulp(std::clamp(reach, smallest_normal(), overflow_threshold()));
  }
  // A flushed result is 0, so its error is the whole exact value.
  if (can_flush && bound_ < magnitude) bound_ = magnitude;
}

bool Enclosure::is_exact_zero() const {
  return kinds_ == only(Kind::Finite) && exact_.is_zero() && bound_.is_zero();
}

bool Enclosure::allows(float result) const {
  if (is_subnormal(result) || !can_be(kind_of(result))) return false;
  return kind_of(result) != Kind::Finite || abs(value_of(result) - exact_) <= bound_;
}

std::string Enclosure::describe() const {
  std::string text;
  const auto offer = [&](Kind kind, const std::string& words) {
    if (can_be(kind)) text += (text.empty() ? "" : ", or ") + words;
  };
  offer(Kind::Finite, "zero or normal, and within " + show(bound_) + " of " + show(exact_));
  offer(Kind::PlusInfinity, "+inf");
  offer(Kind::MinusInfinity, "-inf");
  offer(Kind::Nan, "NaN");
  return text;
}

}  // namespace myelin::spec
