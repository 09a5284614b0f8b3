// The KV cache, and attention over it.
#include <myelin/oracle/transformer.hpp>

#include <limits>
#include <optional>

#include <myelin/oracle/elementary.hpp>

#include "oracle/routing/sums.hpp"
#include "oracle/sizes.hpp"

namespace myelin::oracle {
namespace {

using Halves = std::span<const std::uint16_t>;
using Lengths = std::span<const std::uint32_t>;

constexpr std::uint16_t kHalfSign = 0x8000;
constexpr std::uint16_t kHalfInfinity = 0x7C00;
constexpr std::uint16_t kHalfNan = 0x7FFF;
constexpr int kHalfBinade = 1024;
/// The last place of the subnormal halves, and of the lowest binade.
constexpr int kHalfLastPlace = -24;

std::uint16_t to_half(float x) {
  if (is_nan(x)) return kHalfNan;
  const bool negative = std::bit_cast<std::int32_t>(x) < 0;
  const float magnitude = negative ? -x : x;
  std::int64_t bits = kHalfInfinity;
  if (less(magnitude, 65536.0F)) {
    const int place = less(magnitude, 0x1p-14F) ? kHalfLastPlace : exponent_of(magnitude) - 11;
    // The leading bit, or the carry out of it, lands in the exponent field.
    bits = to_integer(magnitude, -place) + std::int64_t{place - kHalfLastPlace} * kHalfBinade;
  }
  return static_cast<std::uint16_t>(bits | (negative ? kHalfSign : 0));
}

float from_half(std::uint16_t half) {
  const int bits = half % kHalfSign;
  if (bits > kHalfInfinity) return flush(std::numeric_limits<float>::quiet_NaN());
  const int binades = std::max(bits / kHalfBinade - 1, 0);
  const float magnitude = bits == kHalfInfinity ? std::numeric_limits<float>::infinity()
                                                : scaled_fma(to_float(bits - binades * kHalfBinade),
                                                             1.0F, binades + kHalfLastPlace, 0.0F);
  return half >= kHalfSign ? -magnitude : magnitude;
}

/// The sizes of a call on the last tokens of each sequence, once they are known to fit.
struct Call {
  Call(Halves k_cache, Halves v_cache, Lengths given_lengths, const KvShape& shape,
       std::size_t given_tokens)
      : lengths(given_lengths),
        capacity(shape.capacity),
        tokens(given_tokens),
        all_tokens(checked_product("the tokens", shape.sequences, tokens)),
        width(checked_product("a token", shape.kv_heads, shape.head_size)) {
    const std::size_t places = checked_product("a cache", shape.sequences, capacity);
    require_size("k_cache", k_cache.size(), places, width);
    require_size("v_cache", v_cache.size(), places, width);
    require_size("lengths", lengths.size(), 1, shape.sequences);
  }

  /// How many of its sequence's tokens there are, up to this one.
  std::size_t count_to(std::size_t token) const {
    const std::size_t later = tokens - 1 - token % tokens;
    return std::max<std::size_t>(lengths[token / tokens], later) - later;
  }

  /// Where the cache keeps this element of the call's keys or values.
  std::optional<std::size_t> place_of(std::size_t element) const {
    const std::size_t count = count_to(element / width);
    if (count == 0 || count > capacity) return std::nullopt;
    return (element / width / tokens * capacity + count - 1) * width + element % width;
  }

  Lengths lengths;
  std::size_t capacity;
  std::size_t tokens;
  std::size_t all_tokens;
  std::size_t width;
};

/// Scores, or some of them: their largest, and sums that are weighted relative to it.
struct Summary {
  float peak = std::numeric_limits<float>::lowest();
  float weight = 0;
  std::vector<float> values;
};

/// One head's keys and values lie `stride` apart.
Summary summarise(std::span<const float> query, Halves keys, Halves values, std::size_t count,
                  std::size_t stride) {
  const float scale = div(1.0F, sqrt(to_float(static_cast<std::int64_t>(query.size()))));
  Summary tile{.values = std::vector<float>(query.size())};
  std::vector<float> weights(count);
  for (std::size_t key = 0; key < count; ++key) {
    float dot = 0;
    for (std::size_t i = 0; i < query.size(); ++i) {
      dot = fma(query[i], from_half(keys[key * stride + i]), dot);
    }
    weights[key] = mul(dot, scale);
    if (less(tile.peak, weights[key])) tile.peak = weights[key];
  }
  for (std::size_t key = 0; key < count; ++key) {
    weights[key] = exp(add(weights[key], -tile.peak));
    for (std::size_t i = 0; i < query.size(); ++i) {
      tile.values[i] = fma(weights[key], from_half(values[key * stride + i]), tile.values[i]);
    }
  }
  tile.weight = halving_sum(weights);
  return tile;
}

void merge(Summary& all, const Summary& tile) {
  const float peak = less(all.peak, tile.peak) ? tile.peak : all.peak;
  const float old_factor = exp(add(all.peak, -peak));
  const float new_factor = exp(add(tile.peak, -peak));
  all.peak = peak;
  all.weight = fma(tile.weight, new_factor, mul(all.weight, old_factor));
  for (std::size_t i = 0; i < all.values.size(); ++i) {
    all.values[i] = fma(tile.values[i], new_factor, mul(all.values[i], old_factor));
  }
}

}  // namespace

std::vector<std::uint16_t> to_halves(std::span<const float> values) {
  std::vector<std::uint16_t> halves(values.size());
  std::ranges::transform(values, halves.begin(), to_half);
  return halves;
}

void kv_cache_write(std::span<const float> k, std::span<const float> v, Lengths lengths,
                    const KvShape& shape, std::size_t tokens, std::span<std::uint16_t> k_cache,
                    std::span<std::uint16_t> v_cache) {
  const Call call(k_cache, v_cache, lengths, shape, tokens);
  require_size("k", k.size(), call.all_tokens, call.width);
  require_size("v", v.size(), call.all_tokens, call.width);
  for (std::size_t i = 0; i < call.all_tokens * call.width; ++i) {
    if (const auto place = call.place_of(i)) {
      k_cache[*place] = to_half(k[i]);
      v_cache[*place] = to_half(v[i]);
    }
  }
}

KeysAndValues<std::vector<float>> kv_cache_read(Halves k_cache, Halves v_cache, Lengths lengths,
                                                const KvShape& shape, std::size_t tokens) {
  const Call call(k_cache, v_cache, lengths, shape, tokens);
  const std::vector<float> zeros(checked_product("k", call.all_tokens, call.width));
  KeysAndValues<std::vector<float>> read{zeros, zeros};
  for (std::size_t i = 0; i < zeros.size(); ++i) {
    if (const auto place = call.place_of(i)) {
      read.k[i] = from_half(k_cache[*place]);
      read.v[i] = from_half(v_cache[*place]);
    }
  }
  return read;
}

std::vector<float> attention(std::span<const float> q, Halves k_cache, Halves v_cache,
                             Lengths lengths, const AttentionShape& shape) {
  const Call call(k_cache, v_cache, lengths, shape.cache, shape.tokens);
  const std::size_t size = shape.cache.head_size;
  require_size("q", q.size(), call.all_tokens, checked_product("a query", shape.heads, size));
  if (shape.heads != 0 && (shape.cache.kv_heads == 0 || shape.heads % shape.cache.kv_heads != 0)) {
    throw std::invalid_argument(std::to_string(shape.heads) + " heads cannot share " +
                                std::to_string(shape.cache.kv_heads) + " kv_heads evenly");
  }
  std::vector<float> y(call.all_tokens * shape.heads * size);
  for (std::size_t head = 0; head * size < y.size(); ++head) {
    const std::size_t token = head / shape.heads;
    const std::size_t kv_head = head % shape.heads / (shape.heads / shape.cache.kv_heads);
    const std::size_t keys = std::min(call.count_to(token), call.capacity);
    Summary all{.values = std::vector<float>(size)};
    for (std::size_t first = 0; first < keys; first += detail::kAttentionTile) {
      const std::size_t place =
          (token / shape.tokens * call.capacity + first) * call.width + kv_head * size;
      const std::size_t count = std::min<std::size_t>(keys - first, detail::kAttentionTile);
      merge(all, summarise(q.subspan(head * size, size), k_cache.subspan(place),
                           v_cache.subspan(place), count, call.width));
    }
    if (!is_nan(all.weight) && !less(0.0F, all.weight)) continue;
    for (std::size_t i = 0; i < size; ++i) {
      y[head * size + i] = add(div(all.values[i], all.weight), 0.0F);
    }
  }
  return y;
}

}  // namespace myelin::oracle
