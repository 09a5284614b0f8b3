#include "backends/cpu/loops.hpp"
#include "backends/cpu/transformer/halves.hpp"
#include "backends/cpu/transformer/sums.hpp"
#include "bits/transformer.hpp"
#include "runtime/ops/transformer.hpp"

namespace myelin::cpu {
namespace {

using detail::kAttentionTile;
using detail::kMatmulChunk;
using ops::Function;

/// Lays element(line, column) out as a strip. Columns past the last are zeros.
template <class Element>
void fill_strip(StripLine* lines, std::size_t count, std::size_t columns, const Element& element) {
  for (std::size_t line = 0; line < count; ++line) {
    if (columns >= kStripColumns) {
      for (std::size_t j = 0; j < kStripColumns; ++j) lines[line][j] = element(line, j);
    } else {
      for (std::size_t j = 0; j < kStripColumns; ++j)
        lines[line][j] = j < columns ? element(line, j) : 0;
    }
  }
}

template <class Math, std::size_t Rows>
void add_chunk(const float* a, std::size_t stride, const StripLine* lines, std::size_t terms,
               StripLine* totals) {
  std::array<StripLine, Rows> sums{};
  add_lines<Math>(a, stride, lines, terms, sums);
  for (std::size_t row = 0; row < Rows; ++row) {
    for (std::size_t j = 0; j < kStripColumns; ++j) {
      totals[row][j] = Math::add(totals[row][j], sums[row][j]);
    }
  }
}

void run_matmul(const Job& job, const ops::Matmul& op) {
  constexpr std::size_t kBlockRows = 64;
  constexpr std::size_t kRowsAtOnce = 4;
  const MatmulShape& shape = op.shape;
  const std::size_t strips = ceil_div(shape.n, kStripColumns);
  const auto block = [&]<class Math>(Math /*math*/, std::size_t index) {
    const std::size_t top = index / strips * kBlockRows;
    const std::size_t left = index % strips * kStripColumns;
    const std::size_t rows = std::min(kBlockRows, shape.m - top);
    const std::size_t columns = std::min(kStripColumns, shape.n - left);
    std::array<StripLine, kBlockRows> totals{};
    std::array<StripLine, kMatmulChunk> lines{};
    for (std::size_t first = 0; first < shape.k; first += kMatmulChunk) {
      const std::size_t terms = std::min<std::size_t>(kMatmulChunk, shape.k - first);
      const bool transposed = shape.layout == MatmulLayout::NByK;
      const float* b = op.b + (transposed ? left * shape.k + first : first * shape.n + left);
      const auto along = [&](std::size_t line, std::size_t j) { return b[j * shape.k + line]; };
      const auto across = [&](std::size_t line, std::size_t j) { return b[line * shape.n + j]; };
      transposed ? fill_strip(lines.data(), terms, columns, along)
                 : fill_strip(lines.data(), terms, columns, across);
      const float* a = op.a + top * shape.k + first;
      std::size_t row = 0;
      for (; row + kRowsAtOnce <= rows; row += kRowsAtOnce) {
        add_chunk<Math, kRowsAtOnce>(a + row * shape.k, shape.k, lines.data(), terms, &totals[row]);
      }
      for (; row < rows; ++row) {
        add_chunk<Math, 1>(a + row * shape.k, shape.k, lines.data(), terms, &totals[row]);
      }
    }
    for (std::size_t row = 0; row < rows; ++row) {
      std::transform(totals[row].data(), totals[row].data() + columns,
                     op.c + (top + row) * shape.n + left, with_gpu_nan);
    }
  };
  for_each(job, ceil_div(shape.m, kBlockRows) * strips,
           (shape.k + 1) * (sizeof(StripLine) + sizeof(float) * std::min(shape.m, kBlockRows)),
           block);
}

void run_rms_norm(const Job& job, const ops::RmsNorm& op) {
  const std::size_t columns = op.shape.columns;
  for_each(job, op.shape.rows, columns * 8, [&]<class Math>(Math /*math*/, std::size_t row) {
    const float* x = op.x + row * columns;
    std::array<float, detail::kNormSlots> slots{};
    for (std::size_t first = 0; first < columns; first += detail::kNormRun) {
      float run = 0;
      for (std::size_t i = first; i < std::min(first + detail::kNormRun, columns); ++i) {
        run = Math::fma(x[i], x[i], run);
      }
      float& slot = slots[first / detail::kNormRun % detail::kNormSlots];
      slot = Math::add(slot, run);
    }
    const float power = Math::add(Math::div(halve<Math>(slots), op.count), op.epsilon);
    const float factor = Math::div(1.0F, oracle::sqrt(power));
    for (std::size_t i = 0; i < columns; ++i) {
      op.y[row * columns + i] = with_gpu_nan(Math::mul(Math::mul(x[i], factor), op.weights[i]));
    }
  });
}

void run_rope(const Job& job, const ops::Rope& op) {
  const std::size_t width = op.shape.heads * op.shape.head_size;
  const bool interleaved = op.shape.pairing == RopePairing::Interleaved;
  const std::size_t gap = interleaved ? 1 : op.pairs;
  for_each(job, op.shape.tokens, width * 8, [&]<class Math>(Math /*math*/, std::size_t token) {
    float* y = op.y + token * width;
    if (op.x != op.y) std::copy_n(op.x + token * width, width, y);
    for (std::size_t pair = 0; pair < op.pairs; ++pair) {
      const SineAndCosine turn = bits::turn_at<Math>(op.positions[token], op.frequencies[pair]);
      for (std::size_t i = interleaved ? 2 * pair : pair; i < width; i += op.shape.head_size) {
        bits::rotate<Math>(y[i], y[i + gap], turn);
        y[i] = with_gpu_nan(y[i]);
        y[i + gap] = with_gpu_nan(y[i + gap]);
      }
    }
  });
}

template <Function F>
void run_elementwise(const Job& job, const ops::Elementwise<F>& op) {
  for_each(job, op.count, 12, [op]<class Math>(Math /*math*/, std::size_t i) {
    if constexpr (F == Function::Silu) op.y[i] = with_gpu_nan(bits::silu<Math>(op.a[i]));
    if constexpr (F == Function::Add) op.y[i] = with_gpu_nan(Math::add(op.a[i], op.b[i]));
    if constexpr (F == Function::Mul) op.y[i] = with_gpu_nan(Math::mul(op.a[i], op.b[i]));
  });
}

/// Calls body(fresh, cached, is_cached) for each element, with its offsets in the two arrays.
template <class Op, class Body>
void for_each_element(const Job& job, const Op& op, const Body& body) {
  const std::size_t width = op.shape.kv_heads * op.shape.head_size;
  job.pool.for_ranges(op.shape.sequences * op.tokens, width * 12, [&](auto token, auto end) {
    for (; token < end; ++token) {
      const std::size_t sequence = token / op.tokens;
      // That of padding wraps round, to past any capacity.
      const auto position = static_cast<std::size_t>(
          bits::position_of(op.lengths[sequence], op.tokens, token % op.tokens));
      const std::size_t place = (sequence * op.shape.capacity + position) * width;
      const bool is_cached = position < op.shape.capacity;
      for (std::size_t i = 0; i < width; ++i) body(token * width + i, place + i, is_cached);
    }
  });
}

void run_write(const Job& job, const ops::KvCacheWrite& op) {
  for_each_element(job, op, [&](std::size_t fresh, std::size_t cached, bool is_cached) {
    if (!is_cached) return;
    op.cache.k[cached] = narrow(op.fresh.k[fresh]);
    op.cache.v[cached] = narrow(op.fresh.v[fresh]);
  });
}

void run_read(const Job& job, const ops::KvCacheRead& op) {
  for_each_element(job, op, [&](std::size_t fresh, std::size_t cached, bool is_cached) {
    op.fresh.k[fresh] = is_cached ? with_gpu_nan(widen(op.cache.k[cached])) : 0;
    op.fresh.v[fresh] = is_cached ? with_gpu_nan(widen(op.cache.v[cached])) : 0;
  });
}

/// Merges the tile that begins at `place` in the caches into a head's running sums.
template <class Math>
void attend_to_tile(const ops::Attention& op, const float* query, std::size_t place,
                    std::size_t keys, bits::Weights& running, float* totals) {
  const std::size_t size = op.shape.cache.head_size;
  const std::size_t stride = op.shape.cache.kv_heads * size;
  std::array<StripLine, kAttentionTile> lines{};
  std::array<float, kAttentionTile> weights{};
  bits::Weights tile;
  for (std::size_t key = 0; key < keys; key += kStripColumns) {
    std::array<StripLine, 1> dots{};
    for (std::size_t first = 0; first < size; first += lines.size()) {
      const std::size_t count = std::min(lines.size(), size - first);
      const std::uint16_t* k = op.cache.k + place + key * stride + first;
      for (std::size_t j = 0; j < std::min(kStripColumns, keys - key); ++j) {
        for (std::size_t i = 0; i < count; ++i) lines[i][j] = widen(k[j * stride + i]);
      }
      add_lines<Math>(query + first, 0, lines.data(), count, dots);
    }
    std::ranges::copy(dots[0], &weights[key]);
  }
  for (std::size_t key = 0; key < keys; ++key) {
    weights[key] = Math::mul(weights[key], op.scale);
    tile.peak = Math::max(weights[key], tile.peak);
  }
  for (std::size_t key = 0; key < weights.size(); ++key) {
    weights[key] =
        key < keys ? bits::exp_of_negative<Math>(Math::add(weights[key], -tile.peak)) : 0;
  }
  tile.sum = halve<Math>(weights);

  const bits::Blend blend = bits::merge<Math>(running, tile);
  for (std::size_t left = 0; left < size; left += kStripColumns) {
    const std::uint16_t* v = op.cache.v + place + left;
    fill_strip(lines.data(), keys, size - left,
               [&](std::size_t key, std::size_t j) { return widen(v[key * stride + j]); });
    std::array<StripLine, 1> sums{};
    add_lines<Math>(weights.data(), 0, lines.data(), keys, sums);
    for (std::size_t j = 0; j < std::min(kStripColumns, size - left); ++j) {
      totals[left + j] = blend.of<Math>(totals[left + j], sums[0][j]);
    }
  }
}

void run_attention(const Job& job, const ops::Attention& op) {
  const AttentionShape& shape = op.shape;
  const std::size_t size = shape.cache.head_size;
  const auto attend = [&]<class Math>(Math /*math*/, std::size_t head) {
    const std::size_t token = head / shape.heads;
    const std::size_t sequence = token / shape.tokens;
    const std::size_t keys = bits::visible_keys(op.lengths[sequence], shape, token % shape.tokens);
    float* y = op.y + head * size;
    std::fill_n(y, size, 0.0F);
    bits::Weights running;
    for (std::size_t first = 0; first < keys; first += kAttentionTile) {
      const std::size_t position = sequence * shape.cache.capacity + first;
      attend_to_tile<Math>(op, op.q + head * size,
                           (position * shape.cache.kv_heads + head % shape.heads / op.group) * size,
                           std::min<std::size_t>(kAttentionTile, keys - first), running, y);
    }
    for (std::size_t i = 0; i < size; ++i) {
      y[i] = with_gpu_nan(bits::weighted_mean<Math>(y[i], running));
    }
  };
  for_each(job, shape.cache.sequences * shape.tokens * shape.heads,
           (shape.cache.capacity + 1) * size * 8, attend);
}

}  // namespace

void add_transformer(detail::OpTable& table) {
  add_op<ops::Matmul, run_matmul>(table).variants = kPortableVariant;
  add_op<ops::RmsNorm, run_rms_norm>(table).variants = kPortableVariant;
  add_op<ops::Rope, run_rope>(table).variants = kPortableVariant;
  add_op<ops::Silu, run_elementwise<Function::Silu>>(table).variants = kPortableVariant;
  add_op<ops::Add, run_elementwise<Function::Add>>(table).variants = kPortableVariant;
  add_op<ops::Mul, run_elementwise<Function::Mul>>(table).variants = kPortableVariant;
  add_op<ops::KvCacheWrite, run_write>(table);
  add_op<ops::KvCacheRead, run_read>(table);
  add_op<ops::Attention, run_attention>(table).variants = kPortableVariant;
}

}  // namespace myelin::cpu
