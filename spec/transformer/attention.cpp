// The KV cache, and attention over it. docs/transformer.md has the bound.
#include <myelin/spec/transformer.hpp>

#include <algorithm>
#include <limits>
#include <vector>

#include <myelin/elementary_constants.hpp>
#include <myelin/sizes.hpp>

#include "spec/transformer/judging.hpp"

namespace myelin::spec {
namespace {

using Floats = std::span<const float>;
using Halves = std::span<const std::uint16_t>;
using Lengths = std::span<const std::uint32_t>;

constexpr unsigned kHalfSign = 0x8000;
constexpr unsigned kHalfInfinity = 0x7C00;

/// Of a half with no sign. Infinity counts as 2^16, which is how rounding sees it.
Exact magnitude_of(unsigned half) {
  if (half < 1024) return half * power_of_two(-24);
  return (1024 + half % 1024) * power_of_two(static_cast<int>(half / 1024) - 25);
}

float float_of(std::uint16_t half) {
  static const std::vector<float> magnitudes = [] {
    std::vector<float> all(kHalfSign, std::numeric_limits<float>::quiet_NaN());
    for (unsigned i = 0; i < kHalfInfinity; ++i) all[i] = nearest_float(magnitude_of(i));
    all[kHalfInfinity] = std::numeric_limits<float>::infinity();
    return all;
  }();
  return half < kHalfSign ? magnitudes[half] : -magnitudes[half - kHalfSign];
}

bool is_nearest(std::uint16_t half, float x) {
  const unsigned bits = half % kHalfSign;
  if (kind_of(x) == Kind::Nan || bits > kHalfInfinity) return is_copy(float_of(half), x);
  if ((half >= kHalfSign) != (std::bit_cast<std::int32_t>(x) < 0)) return false;
  if (kind_of(x) != Kind::Finite) return bits == kHalfInfinity;
  const auto distance = [&](unsigned to) {
    return Exact(abs(abs(value_of(x)) - magnitude_of(to)));
  };
  const auto beats = [&](unsigned other) {
    return bits % 2 == 0 ? distance(bits) <= distance(other) : distance(bits) < distance(other);
  };
  return (bits == 0 || beats(bits - 1)) && (bits == kHalfInfinity || beats(bits + 1));
}

/// Checks the sizes that the three ops share, and gives the elements of a token's keys.
std::size_t width_of(Halves cache, Lengths lengths, const KvShape& shape) {
  const std::size_t width = size_of_both(shape.kv_heads, shape.head_size);
  require_input({"a cache", cache.size(), size_of_both(shape.sequences, shape.capacity), width});
  require_input({"lengths", lengths.size(), 1, shape.sequences});
  return width;
}

/// One head's view of a cache.
struct Column {
  float at(std::size_t key, std::size_t i) const {
    return float_of(cache[first + key * stride + i]);
  }

  Halves cache;
  std::size_t first;
  std::size_t stride;
};

/// A query's exact probabilities, and their errors.
class Distribution {
 public:
  enum class Scores { Bounded, Coarse, Nan, Extreme };

  Distribution(Floats query, const Column& keys, std::size_t count) : p_(count), errors_(count) {
    find_scores(query, keys);
    if (scores_ == Scores::Bounded && count != 0) find_probabilities();
  }

  /// What element i of the result may be, or nothing if it is free.
  std::optional<Enclosure> mean_of(const Column& values, std::size_t i) const {
    if (scores_ == Scores::Nan) return Enclosure::of(std::numeric_limits<float>::quiet_NaN());
    if (scores_ == Scores::Extreme) return std::nullopt;
    Exact mean;
    Exact error;
    Exact largest;
    Enclosure specials;
    for (std::size_t key = 0; key < p_.size(); ++key) {
      const float value = values.at(key, i);
      if (kind_of(value) != Kind::Finite) {
        // Its weight may be flushed to 0.
        Enclosure term(power_of_two(0), power_of_two(0));
        term.multiply_by(value);
        specials.add(term);
      } else if (scores_ == Scores::Coarse) {
        largest = std::max(largest, Exact(abs(value_of(value))));
      } else {
        mean += multiply(p_[key], value);
        error += abs(multiply(errors_[key], value));
      }
    }
    // A flushed weight, product or sum loses less than FLT_MIN times the largest half.
    const Exact flushes = p_.size() * power_of_two(kMinExponent + 18);
    const Exact hull = largest + whole_bound(largest * 2 * roundings());
    Enclosure result(mean, whole_bound(error) + flushes + hull);
    result.add(specials);
    return result;
  }

 private:
  /// Of a weight on its way into one of the two sums, in units of 2^-24: exp, the sum of a tile,
  /// and in each merge a factor, a product and a sum.
  std::size_t roundings() const {
    return 2 + std::min<std::size_t>(p_.size(), detail::kAttentionTile) +
           4 * ceil_div(p_.size(), detail::kAttentionTile);
  }

  /// Leaves the scores in p_, and their errors in errors_, in units of 2^-24.
  void find_scores(Floats query, const Column& keys) {
    static_assert(detail::kExpWorstError <= 2);
    const Exact scale = inverse_root(query.size() * power_of_two(0));
    for (std::size_t key = 0; key < p_.size(); ++key) {
      Exact dot;
      Exact reach;
      for (std::size_t i = 0; i < query.size(); ++i) {
        for (const float factor : {query[i], keys.at(key, i)}) {
          if (kind_of(factor) == Kind::Nan) return void(scores_ = Scores::Nan);
          if (kind_of(factor) != Kind::Finite) scores_ = Scores::Extreme;
        }
        const Exact term = multiply(value_of(query[i]), keys.at(key, i));
        dot += term;
        reach += abs(term);
      }
      if (reach >= power_of_two(kMaxExponent - 1)) scores_ = Scores::Extreme;
      p_[key] = times(dot, scale);
      errors_[key] = times(reach, scale) * (query.size() + 3);
    }
  }

  void find_probabilities() {
    const Exact one = power_of_two(0);
    const Exact peak = *std::ranges::max_element(p_);
    Exact sum;
    for (std::size_t key = 0; key < p_.size(); ++key) {
      errors_[key] += peak - p_[key] + roundings() * one;
      // Past this, the first order of the error is no longer nearly all of it.
      if (errors_[key] > power_of_two(kPrecision - 8)) scores_ = Scores::Coarse;
      p_[key] = exp_of(p_[key] - peak);
      sum += p_[key];
    }
    const Exact share = reciprocal(sum);
    Exact error_of_sum = one;
    for (std::size_t key = 0; key < p_.size(); ++key) {
      p_[key] = times(p_[key], share);
      errors_[key] = times(errors_[key], p_[key]);
      error_of_sum += errors_[key];
    }
    for (std::size_t key = 0; key < p_.size(); ++key) errors_[key] += times(p_[key], error_of_sum);
  }

  Scores scores_ = Scores::Bounded;
  std::vector<Exact> p_;
  std::vector<Exact> errors_;
};

}  // namespace

Finding check_kv_cache_write(Floats fresh, Lengths lengths, const KvShape& shape,
                             std::size_t tokens, Halves before, Halves after) {
  const std::size_t width = width_of(before, lengths, shape);
  require_input({"the tokens", fresh.size(), size_of_both(shape.sequences, tokens), width});
  require_output({"the cache", after.size(), shape.sequences * shape.capacity, width});
  for (std::size_t i = 0; i < after.size(); ++i) {
    const std::size_t sequence = i / width / shape.capacity;
    const std::size_t position = i / width % shape.capacity;
    if (position >= lengths[sequence] || lengths[sequence] - position > tokens) {
      if (after[i] != before[i]) return violation("cache", i, hex(after[i]), "left as it was");
      continue;
    }
    const std::size_t token = (sequence + 1) * tokens - (lengths[sequence] - position);
    const float x = fresh[token * width + i % width];
    if (!is_nearest(after[i], x)) {
      return violation("cache", i, hex(after[i]), "the half nearest to " + show(x));
    }
  }
  return std::nullopt;
}

Finding check_kv_cache_read(Halves cache, Lengths lengths, const KvShape& shape, std::size_t tokens,
                            Floats read) {
  const std::size_t width = width_of(cache, lengths, shape);
  require_output({"the tokens", read.size(), size_of_both(shape.sequences, tokens), width});
  for (std::size_t i = 0; i < read.size(); ++i) {
    const std::size_t sequence = i / width / tokens;
    // That of padding wraps round, to past any capacity.
    const std::size_t position = lengths[sequence] - tokens + i / width % tokens;
    const Column cached{cache, sequence * shape.capacity * width, width};
    const float due = position < shape.capacity ? cached.at(position, i % width) : 0;
    if (!is_copy(read[i], due)) return violation("tokens", i, show(read[i]), show(due));
  }
  return std::nullopt;
}

Finding check_attention(Floats q, Halves k_cache, Halves v_cache, Lengths lengths,
                        const AttentionShape& shape, Floats y) {
  const KvShape& cache = shape.cache;
  const std::size_t width = width_of(k_cache, lengths, cache);
  width_of(v_cache, lengths, cache);
  const std::size_t heads = size_of_both(size_of_both(cache.sequences, shape.tokens), shape.heads);
  require_input({"q", q.size(), heads, cache.head_size});
  require_output({"y", y.size(), heads, cache.head_size});
  if (shape.heads != 0 && (cache.kv_heads == 0 || shape.heads % cache.kv_heads != 0)) {
    throw std::invalid_argument("heads must be a multiple of kv_heads");
  }
  for (std::size_t first = 0; first < y.size(); first += cache.head_size) {
    const std::size_t head = first / cache.head_size;
    const std::size_t sequence = head / shape.heads / shape.tokens;
    const std::size_t end = lengths[sequence] + head / shape.heads % shape.tokens + 1;
    const std::size_t keys = std::min(std::max(end, shape.tokens) - shape.tokens, cache.capacity);
    const std::size_t kv_head = head % shape.heads * cache.kv_heads / shape.heads;
    const std::size_t place = sequence * cache.capacity * width + kv_head * cache.head_size;
    const Distribution weights(q.subspan(first, cache.head_size), {k_cache, place, width}, keys);
    for (std::size_t i = 0; i < cache.head_size; ++i) {
      const auto due = weights.mean_of({v_cache, place, width}, i);
      if (auto wrong = due ? judge("y", y, first + i, *due) : std::nullopt) return wrong;
    }
  }
  return std::nullopt;
}

}  // namespace myelin::spec
