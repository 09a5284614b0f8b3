#include <cmath>

#include "formats/ternary/layouts.hpp"
#include "helpers.hpp"

namespace myelin::test {
namespace {

using namespace formats;

std::string row(std::uint32_t version, const std::string& name, const Shape& shape, bool ternary,
                std::size_t offset) {
  std::string bytes = counted(name) + u32(shape.size());
  for (const std::size_t size : shape) bytes += u64(size);
  bytes += u32(ternary ? 1 : 0) + u64(offset);
  if (version >= 2) bytes += raw(ternary ? 2.F : 1.F);
  if (version >= 3) bytes += ternary ? raw(0.5F, 0.9357484F) : raw(0.F, 0.F);
  if (version >= 2) bytes += u32(0x5CA1E021);
  return bytes;
}

std::string one_tensor(const Shape& shape, const std::string& payload, bool ternary = true) {
  return padded("GOZ1" + u32(3) + u64(1) + u64(0) + row(3, "w", shape, ternary, 0)) +
         padded(payload);
}

/// Two metadata entries, an f16 tensor, then `trits`.
std::string mixed(std::uint32_t version, const Shape& shape, const Trits& trits) {
  std::string payload(ceil_div(trits.size(), 4), '\0');
  for (unsigned element = 0; element < trits.size(); ++element) {
    const auto code = layouts::code_from_biased<unsigned>(trits[element] + 1);
    payload[layouts::goz1_byte(element)] |=
        layouts::encode_field(code, layouts::goz1_shift(element));
  }
  const std::string metadata =
      counted("n") + u32(0) + u32(7) + counted("s") + u32(1) + counted("text");
  return padded("GOZ1" + u32(version) + u64(2) + u64(2) + metadata +
                row(version, "bias", {17}, false, 0) + row(version, "w", shape, true, 64)) +
         std::string(64, '\0') + padded(payload);
}

TEST_CASE("a known GOZ1 file is read", "[ternary]") {
  const std::string file = one_tensor({4}, raw<char>(0x52));
  REQUIRE(file.size() == 128);
  const TernaryMatrix matrix = load(file + "trailing bytes").matrix;
  CHECK(matrix.shape == TernaryShape{1, 4, 4});
  CHECK(trits_of(matrix) == Trits{-1, 0, 1, 1});
  CHECK(matrix.scales == std::vector<float>{2});
}

TEST_CASE("GOZ1's flat trits are repacked by row, in every version", "[ternary]") {
  const std::uint32_t version = GENERATE(1, 2, 3);
  const Shape shape = GENERATE(Shape{6, 19}, Shape{2, 3, 19});
  const Trits trits = random_trits(6 * 19);
  const std::string file = mixed(version, shape, trits);
  const Weights weights = load(file);
  CHECK(weights.matrix.shape == TernaryShape{6, 19, 19});
  CHECK(trits_of(weights.matrix) == trits);
  CHECK(weights.scale_absent == (version == 1));
  CHECK(weights.matrix.scales == std::vector<float>(6, version == 1 ? 1 : 2));
  CHECK(list_tensors(source_of(file)).at(0).type == "F16");
  check_prefixes_are_refused(file, [](const std::string& prefix) { load(prefix); });
}

TEST_CASE("GOZ1's reserved code and spare bits read as 0, and a tensor may be empty", "[ternary]") {
  CHECK(trits_of(load(one_tensor({3}, raw<char>(0x6D))).matrix) == Trits{1, 0, -1});
  CHECK(trits_of(load(one_tensor({}, "\xfe")).matrix) == Trits{-1});
  CHECK(load(one_tensor({5, 0}, "")).matrix.shape == TernaryShape{5, 0, 1});
}

TEST_CASE("a bad GOZ1 file is refused with the field and offset", "[ternary]") {
  const std::string good = one_tensor({4}, "R");
  const std::string f16 = one_tensor({1}, "ab", false);
  const std::string with_metadata = mixed(3, {1}, {1});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {patched(good, 0, "GOZ2"), "magic at byte 0"},
      {patched(good, 4, u32(0)), "version at byte 4"},
      {patched(good, 4, u32(4)), "version at byte 4"},
      {patched(good, 8, u64(1ULL << 62)), "tensor count at byte 8"},
      {patched(good, 16, u64(1ULL << 62)), "metadata count at byte 16"},
      {patched(good, 32, "\xff"), "name of tensor 0 at byte 32: '\\xff' is not UTF-8"},
      {patched(good, 33, u32(~0U)), "rank of tensor 'w' at byte 33"},
      {patched(good, 37, u64(129)), "data of tensor 'w' at byte 96"},
      {patched(good, 45, u32(2)), "type of tensor 'w' at byte 45"},
      {patched(good, 49, u64(32)), "offset of tensor 'w' at byte 49"},
      {patched(good, 57, raw(-1.F)), "scale of tensor 'w' at byte 57"},
      {patched(good, 57, raw(INFINITY)), "scale of tensor 'w' at byte 57"},
      {patched(good, 61, raw(-1.F)), "gif_threshold of tensor 'w' at byte 61"},
      {patched(good, 65, raw(NAN)), "threshold_abs of tensor 'w' at byte 65"},
      {patched(good, 61, raw(0.F)), "must be 0 when gif_threshold is 0"},
      {patched(good, 69, u32(0)), "marker of tensor 'w' at byte 69"},
      {patched(f16, 57, raw(2.F)), "at byte 57: it is 2, but must be 1 for an f16"},
      {patched(f16, 61, raw(2.F)), "at byte 61: it is 2, but must be 0 for an f16"},
      {patched(f16, 65, raw(2.F)), "at byte 65: it is 2, but must be 0 for an f16"},
      {patched(with_metadata, 32, "\x80"), "key of metadata entry 0 at byte 32"},
      {patched(with_metadata, 33, u32(2)), "type of metadata 'n' at byte 33"},
      {replaced(with_metadata, "text", "tex\xc3"), "value of metadata 's' at byte 62"},
      {one_tensor({1ULL << 32, 1ULL << 32}, ""), "too large"},
      {one_tensor({1ULL << 40, 0}, ""), "empty array"},
  };
  for (const auto& [file, cause] : cases) CHECK_THAT(load_refusal(file), mentions(cause));
}

}  // namespace
}  // namespace myelin::test
