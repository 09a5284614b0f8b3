#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <myelin/spec/primitives.hpp>

#include "spec/reals.hpp"
#include "spec/sizes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

using detail::NumberType;
using Finding = std::optional<Violation>;

constexpr std::int64_t kNanOrder = std::numeric_limits<std::int64_t>::max();
constexpr std::uint32_t kSignBit = 0x80000000;

float as_float(std::uint32_t bits) { return std::bit_cast<float>(bits); }

/// An integer's value. For floats, an integer that orders as a sort does.
std::int64_t order_of(NumberType type, std::uint32_t bits) {
  if (type == NumberType::U32) return bits;
  if (type == NumberType::I32) return static_cast<std::int32_t>(bits);
  return kind_of(as_float(bits)) == Kind::Nan ? kNanOrder : rank_of(as_float(bits));
}
std::int64_t order_at(const Numbers& x, std::size_t i) { return order_of(x.type, x.bits[i]); }

std::uint32_t greatest_of(NumberType type) {
  if (type == NumberType::F32) return std::bit_cast<std::uint32_t>(HUGE_VALF);
  return type == NumberType::U32 ? ~0U : ~kSignBit;
}
std::uint32_t least_of(NumberType type) {
  return type == NumberType::F32 ? greatest_of(type) | kSignBit : ~greatest_of(type);
}

void require_like(const char* name, const Numbers& claimed, const Numbers& x, std::size_t size) {
  if (claimed.type != x.type) throw std::invalid_argument(std::string(name) + " has another type");
  require_output({name, claimed.bits.size(), 1, size});
}

Finding compare_bits(const char* name, std::size_t i, std::uint32_t claimed, std::uint32_t due) {
  if (claimed == due) return std::nullopt;
  return violation(name, i, hex(claimed), hex(due));
}

Finding compare_arrays(const char* name, WordSpan claimed, WordSpan due) {
  if (claimed.size() != due.size())
    return violation("count", 0, std::to_string(claimed.size()), std::to_string(due.size()));
  for (std::size_t i = 0; i < due.size(); ++i) {
    if (Finding wrong = compare_bits(name, i, claimed[i], due[i])) return wrong;
  }
  return std::nullopt;
}

/// The exact sum of the terms so far.
class RunningSum {
 public:
  explicit RunningSum(NumberType type) : floats_(type == NumberType::F32) {}

  void add(std::uint32_t bits) {
    ++count_;
    wrapped_ += bits;
    if (!floats_) return;
    const Kind kind = kind_of(as_float(bits));
    if (kind != Kind::Finite) kind_ = kind_ == Kind::Finite || kind_ == kind ? kind : Kind::Nan;
    const Exact value = value_of(as_float(bits));
    sum_ += value;
    magnitudes_ += abs(value);
  }

  /// No term goes through more than `additions`. Each is wrong by at most 2^-24 of its result, or
  /// by less than 2^-126 where that is flushed.
  Finding judge(const char* name, std::size_t i, std::uint32_t bits, unsigned additions) const {
    if (!floats_) return compare_bits(name, i, bits, wrapped_);
    const float claimed = as_float(bits);
    const Exact flushes = power_of_two(kMinExponent + kPrecision) * count_;
    const Exact bound = whole_bound(magnitudes_ * additions + flushes);
    const bool may_overflow = kind_of(nearest_float(magnitudes_ + bound)) != Kind::Finite;
    if (kind_ != Kind::Finite) {
      if (kind_of(claimed) == kind_ || (may_overflow && kind_of(claimed) == Kind::Nan))
        return std::nullopt;
      return violation(name, i, show(claimed), kind_ == Kind::Nan ? "NaN" : "the infinite term");
    }
    const bool allowed = kind_of(claimed) == Kind::Finite
                             ? !is_subnormal(claimed) && abs(value_of(claimed) - sum_) <= bound
                             : may_overflow;
    if (allowed) return std::nullopt;
    return violation(name, i, show(claimed), "within " + show(bound) + " of " + show(sum_));
  }

 private:
  bool floats_;
  std::size_t count_ = 0;
  std::uint32_t wrapped_ = 0;
  Kind kind_ = Kind::Finite;
  Exact sum_ = 0;
  Exact magnitudes_ = 0;
};

Finding check_scan(const Numbers& x, const Numbers& y, std::size_t lead) {
  require_like("y", y, x, x.bits.size());
  RunningSum sum(x.type);
  for (std::size_t i = 0; i < x.bits.size(); ++i) {
    const std::size_t terms = i + lead;
    if (terms != 0) sum.add(x.bits[terms - 1]);
    // The terms lie in a subtree for each set bit of their number, and those are added in a row.
    const auto additions = std::bit_width(terms / 2) + std::popcount(terms & (terms - 1));
    if (Finding wrong = sum.judge("y", i, y.bits[i], static_cast<unsigned>(additions)))
      return wrong;
  }
  return std::nullopt;
}

/// `direction` is 1 for the least, and -1 for the greatest.
Finding check_extreme(const char* name, const Numbers& x, const Numbers& claimed, int direction) {
  require_like(name, claimed, x, 1);
  const auto place = [&](std::uint32_t bits) {
    return direction * (2 * order_of(x.type, bits) - (x.type == NumberType::F32 ? bits >> 31 : 0));
  };
  std::uint32_t due = direction > 0 ? greatest_of(x.type) : least_of(x.type);
  for (const std::uint32_t bits : x.bits) {
    if (order_of(x.type, bits) != kNanOrder && place(bits) < place(due)) due = bits;
  }
  if (x.type == NumberType::F32 && is_subnormal(as_float(due))) due &= kSignBit;
  return compare_bits(name, 0, claimed.bits[0], due);
}

bool holds(Comparison comparison, std::int64_t x, std::int64_t operand, std::int64_t upper) {
  if (std::max({x, operand, upper}) == kNanOrder) return comparison == Comparison::NotEqual;
  switch (comparison) {
    case Comparison::Equal:
      return x == operand;
    case Comparison::NotEqual:
      return x != operand;
    case Comparison::Less:
      return x < operand;
    case Comparison::LessEqual:
      return x <= operand;
    case Comparison::Greater:
      return x > operand;
    case Comparison::GreaterEqual:
      return x >= operand;
    case Comparison::Within:
      return operand <= x && x <= upper;
  }
  throw std::invalid_argument("there is no such comparison");
}

}  // namespace

Finding check_sort(const Numbers& keys, WordSpan values, unsigned key_bits,
                   const Numbers& sorted_keys, WordSpan sorted_values) {
  require_like("sorted_keys", sorted_keys, keys, keys.bits.size());
  const std::size_t pairs = values.empty() ? 0 : keys.bits.size();
  require_input({"values", values.size(), 1, pairs});
  require_output({"sorted_values", sorted_values.size(), 1, pairs});
  const std::uint32_t kept_bits = key_bits < kAllKeyBits ? (1U << key_bits) - 1 : ~0U;
  // A multimap keeps equal keys in the order in which they came.
  std::multimap<std::int64_t, std::size_t> places;
  for (std::size_t i = 0; i < keys.bits.size(); ++i)
    places.emplace(order_of(keys.type, keys.bits[i] & kept_bits), i);
  std::size_t to = 0;
  for (const auto& [order, from] : places) {
    Finding wrong = compare_bits("keys", to, sorted_keys.bits[to], keys.bits[from]);
    if (!wrong && pairs != 0) wrong = compare_bits("values", to, sorted_values[to], values[from]);
    if (wrong) return wrong;
    ++to;
  }
  return std::nullopt;
}

Finding check_reduce_sum(const Numbers& x, const Numbers& sum) {
  require_like("sum", sum, x, 1);
  RunningSum exact(x.type);
  for (const std::uint32_t bits : x.bits) exact.add(bits);
  return exact.judge("sum", 0, sum.bits[0], halvings(x.bits.size()));
}

Finding check_reduce_min(const Numbers& x, const Numbers& min) {
  return check_extreme("min", x, min, 1);
}
Finding check_reduce_max(const Numbers& x, const Numbers& max) {
  return check_extreme("max", x, max, -1);
}

Finding check_argmin_by_key(const Numbers& keys, WordSpan values, const Numbers& key,
                            std::uint32_t value) {
  require_like("key", key, keys, 1);
  require_input({"values", values.size(), 1, keys.bits.size()});
  const std::uint32_t none = greatest_of(keys.type);
  std::pair due{order_of(keys.type, none), ~0U};
  bool is_given = key.bits[0] == none && value == ~0U;
  for (std::size_t i = 0; i < keys.bits.size(); ++i) {
    due = std::min(due, {order_at(keys, i), values[i]});
    is_given |= key.bits[0] == keys.bits[i] && value == values[i];
  }
  if (is_given && due == std::pair(order_at(key, 0), value)) return std::nullopt;
  return violation("record", 0, hex(key.bits[0]) + ", " + std::to_string(value),
                   "the least, whose value is " + std::to_string(due.second));
}

Finding check_inclusive_scan(const Numbers& x, const Numbers& y) { return check_scan(x, y, 1); }
Finding check_exclusive_scan(const Numbers& x, const Numbers& y) { return check_scan(x, y, 0); }

Finding check_predicate_mask(const Numbers& x, Comparison comparison, const Numbers& operands,
                             WordSpan mask) {
  require_like("operands", operands, x, comparison == Comparison::Within ? 2 : 1);
  require_output({"mask", mask.size(), 1, x.bits.size()});
  const std::int64_t upper = order_of(x.type, operands.bits.back());
  for (std::size_t i = 0; i < mask.size(); ++i) {
    const bool due = holds(comparison, order_at(x, i), order_at(operands, 0), upper);
    if (Finding wrong = compare_bits("mask", i, mask[i], due ? 1 : 0)) return wrong;
  }
  return std::nullopt;
}

Finding check_compact(const Numbers& x, WordSpan mask, const Numbers& kept) {
  require_like("kept", kept, x, kept.bits.size());
  require_input({"mask", mask.size(), 1, x.bits.size()});
  std::vector<std::uint32_t> due;
  for (std::size_t i = 0; i < x.bits.size(); ++i) due.insert(due.end(), mask[i] != 0, x.bits[i]);
  return compare_arrays("kept", kept.bits, due);
}

Finding check_run_length_encode(const Numbers& x, const Numbers& values, WordSpan lengths) {
  require_like("values", values, x, lengths.size());
  std::vector<std::uint32_t> due_values;
  std::vector<std::uint32_t> due_lengths;
  for (std::size_t begin = 0, end = 0; begin < x.bits.size(); begin = end) {
    while (end < x.bits.size() && order_at(x, end) == order_at(x, begin)) ++end;
    due_values.push_back(x.bits[begin]);
    due_lengths.push_back(static_cast<std::uint32_t>(end - begin));
  }
  Finding wrong = compare_arrays("values", values.bits, due_values);
  return wrong ? wrong : compare_arrays("lengths", lengths, due_lengths);
}

Finding check_histogram(const Numbers& x, WordSpan counts) {
  if (x.type == NumberType::F32) throw std::invalid_argument("x must be integers");
  std::map<std::int64_t, std::uint32_t> occurrences;
  for (std::size_t i = 0; i < x.bits.size(); ++i) ++occurrences[order_at(x, i)];
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const std::uint32_t due = occurrences[static_cast<std::int64_t>(bin)];
    if (Finding wrong = compare_bits("counts", bin, counts[bin], due)) return wrong;
  }
  return std::nullopt;
}

Finding check_histogram_even(const Numbers& x, const Numbers& range, WordSpan counts) {
  require_like("range", range, x, 2);
  const auto exact = [&](std::uint32_t bits) {
    return x.type == NumberType::F32 ? value_of(as_float(bits)) : Exact(order_of(x.type, bits));
  };
  const Exact lower = exact(range.bits[0]);
  const Exact width = exact(range.bits[1]) - lower;
  std::vector<std::uint32_t> due(counts.size());
  for (std::size_t i = 0; i < x.bits.size(); ++i) {
    if (order_at(x, i) < order_at(range, 0) || order_at(x, i) >= order_at(range, 1)) continue;
    ++due.at(((exact(x.bits[i]) - lower) * counts.size() / width).convert_to<std::size_t>());
  }
  return compare_arrays("counts", counts, due);
}

}  // namespace myelin::spec
