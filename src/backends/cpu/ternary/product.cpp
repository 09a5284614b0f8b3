// Quantises the activations once, then shares tiles of rows among the threads.
#include <bit>
#include <cmath>

#include <myelin/oracle/floats.hpp>

#include "backends/cpu/table.hpp"
#include "backends/cpu/ternary/tile.hpp"

namespace myelin::cpu {
namespace {

using bits::kTileRows;
constexpr int kPortableVariant = 1;

/// Turns the activations of one block into integers.
template <class T>
class Quantizer;

template <>
class Quantizer<std::int8_t> {
 public:
  Quantizer(PlainColumn<std::int8_t> /*column*/, const ops::Block& /*block*/) {}
  static bits::BlockScale scale() { return {0, 0, bits::power_of_two_bits(0)}; }
  std::int32_t operator()(std::int8_t x) const { return x; }
};

template <>
class Quantizer<float> {
 public:
  Quantizer(PlainColumn<float> column, const ops::Block& block) {
    std::uint32_t largest = 0;
    for (std::size_t k = block.begin; k < block.end; ++k) {
      largest = std::max(largest, magnitude(column.first[k * column.stride]));
    }
    scale_ = bits::block_scale(largest);
    multiplier_ = std::ldexp(1.0, -(scale_.exponent + scale_.excess));
  }

  bits::BlockScale scale() const { return scale_; }

  std::int32_t operator()(float x) const {
    if (magnitude(x) < bits::kSmallestNormalBits) return 0;
    // Adding 1.5 * 2^52 rounds to an integer, which is left in the low bits.
    return static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(x * multiplier_ + 0x1.8p52));
  }

 private:
  static std::uint32_t magnitude(float x) {
    return std::bit_cast<std::uint32_t>(x) & bits::kMagnitudeMask;
  }

  bits::BlockScale scale_{};
  double multiplier_ = 0;
};

template <class T>
class Product {
 public:
  Product(const Job& job, const ops::TernaryProduct<T>& op)
      : job_(job),
        op_(op),
        shape_(op.layout.shape),
        blocks_(shape_, ops::TernaryProduct<T>::kLongestBlock),
        sizes_(ops::ProductWorkspace::of<T>(shape_)),
        kernels_(job.variant == kPortableVariant ? portable_kernels<T>() : vector_kernels<T>()) {}

  void run() const {
    if (op_.mode == TernaryMode::Limbs) {
      job_.pool.for_ranges(op_.batch, shape_.columns * 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t n = begin; n < end; ++n) quantize(n);
      });
    }
    // Columns vary fastest, so that a tile's weights stay in the cache.
    const std::size_t tile_bytes = op_.layout.row_words * kTileRows * sizeof(std::uint32_t);
    job_.pool.for_ranges(op_.layout.tiles * op_.batch, tile_bytes, [&](auto begin, auto end) {
      for (std::size_t i = begin; i < end; ++i) multiply(i / op_.batch, i % op_.batch);
    });
  }

 private:
  static constexpr unsigned kLimbs = ops::TernaryProduct<T>::kLimbs;

  /// With no activations x may be null, to which no offset may be added.
  PlainColumn<T> column(std::size_t n) const {
    return {op_.x + (shape_.columns == 0 ? 0 : n), op_.batch};
  }
  std::int8_t* limbs(std::size_t n) const {
    return reinterpret_cast<std::int8_t*>(job_.workspace + n * sizes_.bytes_per_column());
  }
  BlockSummary* summaries(std::size_t n) const {
    return reinterpret_cast<BlockSummary*>(limbs(n) + sizes_.limb_bytes_per_column);
  }

  static void store_limbs(std::int8_t* limbs, std::size_t k, std::uint32_t integer) {
    const std::uint32_t split = bits::split_limbs(integer);
    std::int8_t* first = limbs + k / kTritsPerWord * kLimbs * kTritsPerWord + k % kTritsPerWord;
    for (unsigned limb = 0; limb < kLimbs; ++limb) {
      first[limb * kTritsPerWord] = static_cast<std::int8_t>(split >> (8 * limb));
    }
  }

  void quantize(std::size_t n) const {
    const PlainColumn<T> x = column(n);
    std::int8_t* const bytes = limbs(n);
    ops::Block block = blocks_.first();
    for (std::size_t i = 0; i < blocks_.count(); ++i, block = blocks_.after(block)) {
      const Quantizer<T> quantizer(x, block);
      std::uint32_t sum = 0;
      for (std::size_t k = block.begin, end = block.end; k < end; ++k) {
        const auto integer = static_cast<std::uint32_t>(quantizer(x.first[k * x.stride]));
        store_limbs(bytes, k, integer);
        sum += integer;
      }
      summaries(n)[i] = {quantizer.scale(), sum};
    }
    for (std::size_t k = shape_.columns; k % kTritsPerWord != 0; ++k) store_limbs(bytes, k, 0);
  }

  void multiply(std::size_t tile_index, std::size_t n) const {
    const std::size_t first_row = tile_index * kTileRows;
    const Tile tile{shape_, op_.words + first_row * op_.layout.row_words,
                    op_.scales + first_row * op_.layout.groups};
    const TileTotals totals =
        op_.mode == TernaryMode::Limbs
            ? kernels_.by_blocks(tile, {blocks_, limbs(n), summaries(n)})
            : kernels_.by_chain(tile, column(n), op_.mode == TernaryMode::ChainSkipZeros);

    for (std::size_t row = 0; row < kTileRows && first_row + row < shape_.rows; ++row) {
      float total = totals[row];
      if (op_.x_scales != nullptr) total = oracle::mul(total, op_.x_scales[n]);
      // The GPU's NaN, so that files written from either backend have the same bytes.
      if (std::isnan(total)) total = std::bit_cast<float>(bits::kMagnitudeMask);
      op_.y[(first_row + row) * op_.batch + n] = total;
    }
  }

  const Job& job_;
  const ops::TernaryProduct<T>& op_;
  const TernaryShape& shape_;
  ops::Blocks blocks_;
  ops::ProductWorkspace sizes_;
  TileKernels<T> kernels_;
};

template <class T>
void product(const Job& job, const ops::TernaryProduct<T>& op) {
  Product<T>(job, op).run();
}

template <class T>
void add_product(detail::OpTable& table) {
  detail::OpEntry& entry = add_op<ops::TernaryProduct<T>, product<T>>(table);
  entry.variants = kPortableVariant;
  entry.needs_workspace = [](const void* op, int /*variant*/) {
    return static_cast<const ops::TernaryProduct<T>*>(op)->mode == TernaryMode::Limbs;
  };
}

}  // namespace

void add_ternary_products(detail::OpTable& table) {
  add_product<float>(table);
  add_product<std::int8_t>(table);
}

}  // namespace myelin::cpu
