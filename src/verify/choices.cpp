#include <myelin/verify/choices.hpp>

#include <algorithm>
#include <bit>
#include <limits>

#include <myelin/oracle/floats.hpp>

namespace myelin::verify {
namespace {

using oracle::Random;

enum class FloatKind {
  Ones,
  SmallIntegers,
  Uniform,
  Ties,
  Outliers,
  Scaled,
  Sparse,
  FiniteBoundary,
  Count
};
enum class IntegerKind { Ones, Signs, Any, Extremes, Constant };

float times_power_of_two(float x, int exponent) {
  return oracle::scaled_fma(x, 1.0F, exponent, -0.0F);
}

float small_integer(Random& random, int reach) {
  return oracle::to_float(static_cast<std::int64_t>(random.below(2 * reach + 1)) - reach);
}

/// Elements of one kind. `exponent` moves a whole array to one end of the range of floats.
float float_of(FloatKind kind, Random& random, int exponent) {
  switch (kind) {
    case FloatKind::SmallIntegers:
      return small_integer(random, 4);
    case FloatKind::Uniform:
      return random.uniform();
    case FloatKind::Ties:
      // Beside a value near 1, these lie on and next to the halves of its last few bits.
      return random.below(8) == 0 ? random.uniform()
                                  : times_power_of_two(small_integer(random, 9), -24);
    case FloatKind::Outliers: {
      const int boost = random.below(64) == 0 ? 17 : 0;
      return times_power_of_two(random.uniform(), boost);
    }
    case FloatKind::Scaled:
      return times_power_of_two(random.uniform(), exponent);
    case FloatKind::Sparse:
      if (random.below(64) == 0) return random.finite_boundary();
      return random.below(2) == 0 ? 0.0F : -0.0F;
    case FloatKind::FiniteBoundary:
      return random.finite_boundary();
    default:
      return 1.0F;
  }
}

template <class T>
T integer_of(IntegerKind kind, Random& random, std::uint64_t constant) {
  using Limits = std::numeric_limits<T>;
  switch (kind) {
    case IntegerKind::Signs:
      return static_cast<T>(random.trit());
    case IntegerKind::Any:
      return static_cast<T>(random.next());
    case IntegerKind::Extremes:
      return random.below(2) == 0 ? Limits::min() : Limits::max();
    case IntegerKind::Constant:
      return static_cast<T>(constant);
    default:
      return 1;
  }
}

template <class T, class Draw>
void fill(std::span<T> values, std::size_t columns, std::uint64_t seed, const Draw& draw) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    Random random(Random(seed << 44 ^ (i / columns) << 24 ^ (i % columns)).next());
    values[i] = draw(random);
  }
}

void fill(Choices& choices, std::span<float> values, std::size_t columns, std::uint64_t seed) {
  const auto kind = static_cast<FloatKind>(choices.below(static_cast<int>(FloatKind::Count)));
  const int exponent = choices.pick({-20, -63, -104, -105, -120, -125, 63, 120, 121, 128});
  fill(values, columns, seed, [&](Random& random) { return float_of(kind, random, exponent); });

  // Few arrays get one, since a NaN hides every other fault in the results that it reaches.
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const bool planted = choices.one_in(6);
  const float special = choices.pick(
      {kInfinity, -kInfinity, std::bit_cast<float>(0xFFC00001U), std::bit_cast<float>(0x7F800001U),
       std::bit_cast<float>(0x807FFFFFU), std::numeric_limits<float>::max()});
  const std::size_t place = choices.below(std::max<std::size_t>(values.size(), 1));
  if (planted && !values.empty()) values[place] = special;
}

template <class T>
void fill(Choices& choices, std::span<T> values, std::size_t columns, std::uint64_t seed) {
  using enum IntegerKind;
  const auto kind = choices.pick({Ones, Signs, Any, Any, Any, Any, Extremes, Constant});
  // Every bit field or byte at one of its extremes, which drives sums to their limits.
  const std::uint64_t constant =
      choices.pick({0x55U, 0xAAU, 0x80U, 0x7FU, 0xFFU, 0U}) * 0x0101010101010101ULL;
  fill(values, columns, seed,
       [&](Random& random) { return integer_of<T>(kind, random, constant); });
}

}  // namespace

std::uint64_t Choices::below(std::uint64_t bound) {
  std::uint64_t value = 0;
  if (random_) {
    value = random_->next();
  } else if (record_.size() < script_.size()) {
    value = script_[record_.size()];
  }
  return record_.emplace_back(bound == 0 ? 0 : value % bound);
}

std::size_t Choices::size(std::initializer_list<std::size_t> tiles, std::size_t most) {
  // The same number of draws on every path, so that shrinking one does not shift the rest.
  const std::uint64_t kind = below(8);
  const std::size_t tile = pick(tiles);
  const std::size_t multiple = 1 + below(3);
  const std::size_t nearby = below(3);
  const std::size_t any = below(std::min(most, tile * multiple) + 1);
  if (kind == 0) return std::min(nearby, most);
  if (kind <= 2 || tile * multiple + 1 > most) return any;
  return kind <= 4 ? tile * multiple : tile * multiple + nearby - 1;
}

Tensor Choices::array(Dtype dtype, const Shape& shape) {
  Tensor tensor = Tensor::zeros(dtype, shape);
  const std::uint64_t seed = below(1 << 20);
  const std::size_t columns = shape.empty() ? 1 : shape.back();
  tensor.visit([&](auto values) { fill(*this, values, columns, seed); });
  return tensor;
}

Tensor everyday(Dtype dtype, const Shape& shape, std::uint64_t seed) {
  Tensor tensor = Tensor::zeros(dtype, shape);
  Random random(seed);
  tensor.visit([&]<class T>(std::span<T> values) {
    for (T& value : values)
      value = std::is_floating_point_v<T> ? static_cast<T>(random.uniform())
                                          : static_cast<T>(random.next());
  });
  return tensor;
}

}  // namespace myelin::verify
