// Every mode is a chain of steps total = round(total + scale * term), and differs only in its
// terms.
#include <algorithm>
#include <limits>
#include <type_traits>
#include <vector>

#include <myelin/spec/ternary.hpp>

#include "spec/enclosure.hpp"
#include "spec/sizes.hpp"
#include "spec/ternary/codes.hpp"
#include "spec/text.hpp"

namespace myelin::spec {
namespace {

struct Row {
  std::span<const std::uint32_t> words;
  std::span<const float> scales;
};

/// Activations begin..end, which all lie in one scale group.
struct Block {
  std::size_t begin;
  std::size_t end;
  std::size_t group;
  /// The activations are rounded to multiples of this. It is 0 for int8, which is not rounded.
  Exact quantum = 0;
};

void take_step(Enclosure& total, Enclosure term, float scale) {
  term.multiply_by(scale);
  // Adding 0 to a float is exact.
  if (term.is_exact_zero()) return;
  total.add(term);
  total.round();
}

/// One column of x in the chain modes: each term is one trit times one activation, exactly.
class ChainColumn {
 public:
  ChainColumn(std::span<const float> x, std::size_t group_size, bool skip_zeros)
      : group_size_(group_size), skip_zeros_(skip_zeros) {
    for (const float activation : x) inputs_.push_back(Enclosure::of(activation));
  }

  Enclosure times(const Row& row) const {
    Enclosure total;
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      const int trit = trit_at(row.words, k);
      if (trit == 0 && skip_zeros_) continue;
      Enclosure term = inputs_[k];
      if (trit != 1) term.multiply_by(static_cast<float>(trit));
      take_step(total, term, row.scales[k / group_size_]);
    }
    return total;
  }

 private:
  std::vector<Enclosure> inputs_;
  std::size_t group_size_;
  bool skip_zeros_;
};

/// One column of x in the Limbs mode: each term is a block's sum of trits times activations.
class LimbsColumn {
 public:
  LimbsColumn(std::span<const float> x, std::size_t group_size, bool quantised)
      : off_grid_(x.size()) {
    for (const float activation : x) {
      finite_ = finite_ && kind_of(activation) == Kind::Finite;
      values_.push_back(value_of(activation));
    }
    const std::size_t longest = quantised ? kTernaryFloatBlock : kTernaryInt8Block;
    for (std::size_t group = 0; group < ceil_div(x.size(), group_size); ++group) {
      const std::size_t first = group * group_size;
      const std::size_t end = first + std::min(group_size, x.size() - first);
      for (std::size_t begin = first; begin < end; begin += longest) {
        blocks_.push_back({begin, std::min(begin + longest, end), group});
        if (quantised) choose_quantum(blocks_.back());
      }
    }
  }

  Enclosure times(const Row& row) const {
    if (!finite_) return Enclosure::of(std::numeric_limits<float>::quiet_NaN());
    Enclosure total;
    for (const Block& block : blocks_)
      take_step(total, sum_of(block, row), row.scales[block.group]);
    return total;
  }

 private:
  /// The quantum is 2^(e - 22), where 2^(e-1) <= the largest magnitude < 2^e.
  void choose_quantum(Block& block) {
    Exact largest;
    for (std::size_t k = block.begin; k < block.end; ++k)
      largest = std::max(largest, abs(values_[k]));
    if (largest.is_zero()) return;
    block.quantum = power_of_two(floor_log2(largest) + 1 - kTernaryActivationBits);
    for (std::size_t k = block.begin; k < block.end; ++k) {
      off_grid_[k] = !values_[k].is_zero() && lsb(abs(values_[k])) < lsb(block.quantum);
    }
  }

  Enclosure sum_of(const Block& block, const Row& row) const {
    Exact sum;
    unsigned rounded = 0;
    for (std::size_t k = block.begin; k < block.end; ++k) {
      const int trit = trit_at(row.words, k);
      if (trit > 0) sum += values_[k];
      if (trit < 0) sum -= values_[k];
      if (trit != 0 && off_grid_[k]) ++rounded;
    }
    // An int8 block's sum is at most 2^23, so it is a float already.
    if (block.quantum.is_zero()) return Enclosure(sum);

    // Each rounded activation under a non-zero weight is off by at most half a quantum.
    Exact bound = (block.quantum >> 1) * rounded;
    // The sum, a whole number of quanta, then becomes a float. Up to 2^24 quanta that is exact.
    const Exact reach = abs(sum) + bound;
    if (reach > block.quantum << kPrecision) bound += half_ulp(reach);
    return Enclosure(sum, bound);
  }

  std::vector<Exact> values_;
  /// Whether an activation is no multiple of its block's quantum.
  std::vector<bool> off_grid_;
  std::vector<Block> blocks_;
  bool finite_ = true;
};

struct Claim {
  const TernaryMatrix& weights;
  std::span<const float> x_scales;
  std::size_t batch;
  std::span<const float> y;
};

template <class Column>
std::optional<Violation> check_column(const Claim& claim, const Column& column, std::size_t n) {
  const TernaryShape& shape = claim.weights.shape;
  for (std::size_t m = 0; m < shape.rows; ++m) {
    Enclosure due =
        column.times({std::span(claim.weights.words).subspan(m * shape.words_per_row()),
                      std::span(claim.weights.scales).subspan(m * shape.groups_per_row())});
    if (!claim.x_scales.empty()) {
      due.multiply_by(claim.x_scales[n]);
      due.round();
    }
    const std::size_t i = m * claim.batch + n;
    if (!due.allows(claim.y[i])) return violation("y", i, show(claim.y[i]), due.describe());
  }
  return std::nullopt;
}

template <class T>
std::optional<Violation> check_product(const Claim& claim, std::span<const T> x, TernaryMode mode) {
  const TernaryShape& shape = claim.weights.shape;
  require_groups(shape);
  require_input({"words", claim.weights.words.size(), shape.rows, shape.words_per_row()});
  require_input({"scales", claim.weights.scales.size(), shape.rows, shape.groups_per_row()});
  require_input({"x", x.size(), shape.columns, claim.batch});
  if (!claim.x_scales.empty()) require_input({"x_scales", claim.x_scales.size(), 1, claim.batch});
  require_output({"y", claim.y.size(), shape.rows, claim.batch});
  if (claim.y.empty()) return std::nullopt;

  std::optional<Violation> first;
  std::vector<float> column(shape.columns);
  for (std::size_t n = 0; n < claim.batch; ++n) {
    for (std::size_t k = 0; k < shape.columns; ++k) column[k] = x[k * claim.batch + n];
    const auto found =
        mode == TernaryMode::Limbs
            ? check_column(claim, LimbsColumn(column, shape.group_size, std::is_same_v<T, float>),
                           n)
            : check_column(
                  claim, ChainColumn(column, shape.group_size, mode == TernaryMode::ChainSkipZeros),
                  n);
    if (found && (!first || found->index < first->index)) first = found;
  }
  return first;
}

}  // namespace

std::optional<Violation> check_ternary_gemm(const TernaryMatrix& weights, std::span<const float> x,
                                            std::size_t batch, TernaryMode mode,
                                            std::span<const float> y) {
  return check_product({weights, {}, batch, y}, x, mode);
}

std::optional<Violation> check_ternary_gemm(const TernaryMatrix& weights,
                                            std::span<const std::int8_t> x,
                                            std::span<const float> x_scales, std::size_t batch,
                                            TernaryMode mode, std::span<const float> y) {
  return check_product({weights, x_scales, batch, y}, x, mode);
}

}  // namespace myelin::spec
