#include "reference/products.hpp"

#include <myelin/oracle.hpp>

namespace myelin::test {
namespace {

float draw_value(oracle::Random& random, std::uint64_t style) {
  if (style == 0) return random.uniform();
  if (style == 1) return random.boundary();
  if (style == 2) return random.finite_boundary();
  return oracle::mul(random.uniform(), style == 3 ? 0x1p-62F : 0x1p64F);
}

}  // namespace

Product draw_product(std::uint64_t seed) {
  constexpr std::array<std::size_t, 12> kColumns = {0, 1, 2, 3, 5, 16, 17, 127, 128, 129, 300, 700};
  constexpr std::array<std::size_t, 7> kGroups = {1, 2, 7, 128, 130, 256, SIZE_MAX};
  oracle::Random random(seed);
  const auto values = [&](std::size_t count) {
    std::vector<float> drawn(count);
    for (float& value : drawn) value = draw_value(random, seed % 5);
    return drawn;
  };
  const TernaryShape shape{1 + random.below(4), kColumns[random.below(kColumns.size())],
                           kGroups[random.below(kGroups.size())]};
  Product product{{shape, {}, values(shape.rows * shape.groups_per_row())}, 1 + random.below(3)};
  product.weights.words.resize(shape.rows * shape.words_per_row());
  for (std::uint32_t& word : product.weights.words) word = random.next();
  product.x = values(shape.columns * product.batch);
  product.x_int8.resize(product.x.size());
  for (std::int8_t& value : product.x_int8) value = static_cast<std::int8_t>(random.next());
  product.x_scales = values(random.below(2) * product.batch);
  return product;
}

TernaryMatrix worked_example() { return {{2, 4, 2}, {0x52, 0x49}, {0.5F, 2.0F, 1.0F, 0.25F}}; }

TernaryMatrix one_row(const std::vector<std::int8_t>& trits, const std::vector<float>& scales) {
  return {{1, trits.size(), trits.size() / scales.size()}, oracle::pack_ternary(trits), scales};
}

}  // namespace myelin::test
