#include <algorithm>
#include <cmath>

#include "formats/ternary/layouts.hpp"
#include "helpers.hpp"

namespace myelin::test {
namespace {

using namespace formats;
using namespace formats::layouts;

constexpr std::uint32_t kTq1 = 34;
constexpr std::uint32_t kTq2 = 35;
constexpr std::uint32_t kI2s = 36;
constexpr std::uint16_t kHalfOne = 0x3C00;

struct Tensor {
  std::string name;
  Shape shape;
  std::uint32_t type;
  std::string data;
};

/// The last tensor is not padded, so that every byte is needed.
std::string gguf(const std::vector<Tensor>& tensors, const std::vector<std::string>& metadata = {},
                 std::size_t alignment = 32) {
  std::string table = "GGUF" + u32(3) + u64(tensors.size()) + u64(metadata.size());
  for (const std::string& entry : metadata) table += entry;
  std::string data;
  for (const Tensor& tensor : tensors) {
    data = padded(data, alignment);
    table += counted(tensor.name) + u32(tensor.shape.size());
    for (std::size_t axis = tensor.shape.size(); axis-- > 0;) table += u64(tensor.shape[axis]);
    table += u32(tensor.type) + u64(data.size());
    data += tensor.data;
  }
  return padded(table, alignment) + data;
}

/// Block b gets the scale 2^b.
std::string tq_blocks(std::uint32_t type, const Trits& trits) {
  std::string data;
  for (std::size_t block = 0; block < trits.size() / 256; ++block) {
    std::vector<unsigned> sums(type == kTq1 ? kTq1CodeBytes : kTq2CodeBytes);
    for (unsigned element = 0; element < 256; ++element) {
      const unsigned biased = trits[block * 256 + element] + 1;
      if (type == kTq1) sums[tq1_byte(element)] += tq1_term(biased, tq1_digit(element));
      if (type == kTq2) sums[tq2_byte(element)] += encode_field(biased, tq2_shift(element));
    }
    for (const unsigned sum : sums) data += static_cast<char>(type == kTq1 ? tq1_encode(sum) : sum);
    data += raw<std::uint16_t>(kHalfOne + (block << 10));
  }
  return data;
}

std::string i2s_data(const Trits& trits, float scale) {
  std::string data(trits.size() / 4, '\0');
  for (unsigned element = 0; element < trits.size(); ++element) {
    data[i2s_byte(element)] |= encode_field<unsigned>(trits[element] + 1, i2s_shift(element));
  }
  return data + raw(scale) + std::string(28, '\xff');
}

Tensor one_block(const std::string& name = "w") {
  return {name, {1, 256}, kTq2, tq_blocks(kTq2, random_trits(256))};
}

std::string alignment_entry(std::uint32_t value) {
  return counted("general.alignment") + u32(4) + u32(value);
}

TEST_CASE("the GGUF layouts give known bytes", "[ternary]") {
  Trits trits(256);
  trits[64] = trits[96] = trits[128] = -1;
  CHECK(tq_blocks(kTq1, trits)[0] == 114);
  CHECK(tq_blocks(kTq2, trits)[0] == 0x05);
  CHECK(i2s_data(trits, 1)[0] == 0x50);
  for (unsigned element = 0; element < 256; ++element) {
    const unsigned first = element < 160 ? 0 : element < 240 ? 160 : 240;
    const unsigned width = element < 160 ? 32 : element < 240 ? 16 : 4;
    CHECK(tq1_byte(element) == first / 5 + (element - first) % width);
    CHECK(tq1_digit(element) == (element - first) / width);
  }
}

TEST_CASE("TQ1_0 and TQ2_0 are read, with leading dimensions as rows", "[ternary]") {
  const std::uint32_t type = GENERATE(kTq1, kTq2);
  const std::uint32_t version = GENERATE(2, 3);
  const Shape shape = GENERATE(Shape{2, 512}, Shape{2, 1, 512});
  const Trits trits = random_trits(1024);
  const Weights weights =
      load(patched(gguf({{"w", shape, type, tq_blocks(type, trits)}}), 4, u32(version)));
  CHECK(weights.tensor.shape == shape);
  CHECK(weights.matrix.shape == TernaryShape{2, 512, 256});
  CHECK(trits_of(weights.matrix) == trits);
  CHECK(weights.matrix.scales == std::vector<float>{1, 2, 4, 8});
}

TEST_CASE("I2_S is read with one scale", "[ternary]") {
  const Trits trits = random_trits(3 * 384);
  const TernaryMatrix matrix = load(gguf({{"w", {3, 384}, kI2s, i2s_data(trits, 0.3F)}})).matrix;
  CHECK(matrix.shape == TernaryShape{3, 384, 384});
  CHECK(trits_of(matrix) == trits);
  CHECK(matrix.scales == std::vector<float>(3, 0.3F));
}

TEST_CASE("metadata and other types are passed over, and the alignment is kept", "[ternary]") {
  const std::string strings = u32(8) + u64(2) + counted("a") + counted("bc");
  const std::string file =
      gguf({{"norm", {2}, 0, raw(1.F, 2.F)},
            {"future", {9}, 999, "?"},
            one_block(),
            {"q", {32}, 8, std::string(34, 'q')}},
           {counted("nested") + u32(9) + u32(9) + u64(2) + strings + u32(2) + u64(3) + "aabbcc",
            alignment_entry(512), counted("pi") + u32(12) + raw(3.14)},
           512);
  std::string listing;
  for (const TensorInfo& info : list_tensors(source_of(file))) {
    listing += info.name + ':' + info.type + (info.ternary ? "* " : " ");
  }
  CHECK(listing == "norm:F32 future:type 999 w:TQ2_0* q:Q8_0 ");
  CHECK(trits_of(load(file).matrix) == random_trits(256));
  check_prefixes_are_refused(file, [](const std::string& prefix) { load(prefix); });
}

TEST_CASE("a bad GGUF file is refused with the field and offset", "[ternary]") {
  const std::string good = gguf({one_block()});
  const std::string i2s = gguf({{"w", {1, 128}, kI2s, i2s_data(Trits(128), 1)}});
  const std::string two = gguf({one_block("a"), one_block("b")});
  std::string deep = counted("k") + u32(9);
  for (int level = 0; level < 99; ++level) deep += u32(9) + u64(1);

  const std::vector<std::pair<std::string, std::string>> cases = {
      {patched(good, 4, u32(1)), "version at byte 4: GGUF version 1"},
      {patched(good, 4, u32(0x03000000)), "big-endian"},
      {patched(good, 8, u64(1ULL << 60)), "tensor count at byte 8"},
      {patched(good, 16, u64(~0ULL)), "metadata count at byte 16"},
      {patched(good, 24, u64(~0ULL)), "name of tensor 0 at byte 32"},
      {patched(good, 33, u32(65)), "rank of tensor 'w' at byte 33"},
      {patched(good, 37, u64(1ULL << 32) + u64(1ULL << 32)), "too large"},
      {patched(good, 37, u64(0) + u64(1ULL << 40)), "empty array"},
      {patched(good, 37, u64(128)),
       "shape of tensor 'w' at byte 37: TQ2_0 needs a multiple of 256"},
      {patched(good, 45, u64(1ULL << 40)), "data of tensor 'w' at byte 96"},
      {patched(good, 57, u64(8)), "offset of tensor 'w' at byte 57: 8 is not a multiple"},
      {patched(good, 57, u64(-96)), "offset of tensor 'w' at byte 57"},
      {patched(good, 101, raw<char>(0x30)),
       "data of tensor 'w' at byte 101: bits 4 and 5 hold code 3"},
      {patched(good, 160, raw<std::uint16_t>(0x7C00)), "scale of tensor 'w' at byte 160: inf"},
      {patched(i2s, 97, "\x03"), "at byte 97: bits 0 and 1 hold code 3"},
      {patched(i2s, 128, raw(NAN)), "scale of tensor 'w' at byte 128"},
      {patched(i2s, 37, u64(64)), "I2_S needs a multiple of 128"},
      {patched(two, 98, u64(32)), "overlaps tensor 'a'"},
      {gguf({one_block()}, {alignment_entry(0)}), "0 is not a power of 2"},
      {gguf({one_block()}, {counted("general.alignment") + u32(10) + u64(32)}), "uint32"},
      {gguf({one_block()}, {counted("k") + u32(13)}), "type of metadata 'k' at byte 33"},
      {gguf({one_block()}, {counted("k") + u32(9) + u32(10) + u64(1ULL << 61)}), "array length"},
      {gguf({one_block()}, {deep}), "nest"},
  };
  for (const auto& [file, cause] : cases) CHECK_THAT(load_refusal(file), mentions(cause));
  check_prefixes_are_refused(i2s, [](const std::string& prefix) { load(prefix); });
}

TEST_CASE("a tensor is chosen by name, or the candidates are listed", "[ternary]") {
  const Tensor norm{"norm", {1}, 1, "ab"};
  const std::string file = gguf(
      {one_block("a.weight"), one_block("b"), one_block("b.weight"), one_block("c\x1b"), norm});
  CHECK(load(file, {"a"}).tensor.name == "a.weight");
  CHECK(load(file, {"b"}).tensor.name == "b");
  CHECK(load(file, {"b.weight"}).tensor.name == "b.weight");
  CHECK(load(file, {"c\x1b.weight"}).tensor.name == "c\x1b");

  const std::string names = "the ternary tensors are 'a.weight', 'b', 'b.weight', 'c\\x1b'";
  CHECK(load_refusal(file) == "f: choose a tensor with --tensor NAME; " + names);
  CHECK(load_refusal(file, {"z"}) == "f: there is no tensor 'z'; " + names);
  CHECK(load_refusal(file, {"norm"}) == "f: tensor 'norm' is F16, not ternary; " + names);
  CHECK(load_refusal(gguf({norm})) == "f: the file has no ternary tensor, only 'norm' (F16)");
  CHECK(load_refusal(gguf({})) == "f: the file holds no tensors");

  const std::string many = gguf(std::vector<Tensor>(20, one_block()));
  CHECK_THAT(load_refusal(many), mentions("'w' and 12 more"));
  CHECK_THAT(load_refusal(many, {"w"}), mentions("several tensors are named 'w'"));
  CHECK_THAT(load_refusal("<html>not found"), mentions("not a GGUF, safetensors or GOZ1 file"));
  CHECK_THAT(load_refusal("\x93NUMPY"), mentions("myelin ternary pack"));
}

TEST_CASE("the TQ2_0 writer gives each block its group's scale", "[ternary]") {
  Trits trits = random_trits(2 * 768);
  std::fill_n(trits.begin(), 256, 0);
  const auto [group, scales] = GENERATE(table<std::size_t, std::vector<float>>(
      {{256, {0, 2, 3, 4, 5, 6}}, {512, {0, 1, 2, 3, 3, 4}}, {1000, {0, 1, 1, 2, 2, 2}}}));
  const EncodedGguf encoded = encode_tq2_gguf(matrix_of({2, 768, group}, trits), "w");
  const TernaryMatrix matrix = load(to_string(encoded.bytes), {"w"}).matrix;
  CHECK(encoded.scale_rounding == 0);
  CHECK(trits_of(matrix) == trits);
  CHECK(matrix.scales == scales);
}

TEST_CASE("the TQ2_0 writer reports rounding, and refuses what it cannot hold", "[ternary]") {
  const auto encode = [](float scale, int trit = 1) {
    TernaryMatrix matrix = matrix_of({2, 256, 256}, Trits(512, trit));
    matrix.scales[0] = scale;
    return encode_tq2_gguf(matrix, "w");
  };
  CHECK(encode(2049).scale_rounding == 1. / 2049);
  CHECK(encode(0).scale_rounding == 0);
  CHECK(encode(1e-30F, 0).scale_rounding == 0);
  CHECK_THAT(refusal_of([&] { encode(65520); }),
             mentions("65520 of row 0, from column 0, is too large"));
  CHECK_THAT(refusal_of([&] { encode(0x1p-25F); }), mentions("too small"));
  CHECK_THAT(refusal_of([&] { encode(NAN); }), mentions("scale [0, 0] is not finite"));

  const auto refusal = [](const TernaryShape& shape, const std::string& name) {
    return refusal_of([&] { encode_tq2_gguf(matrix_of(shape, {}), name); });
  };
  CHECK_THAT(refusal({1, 300, 256}, "w"), mentions("256 columns, not 300"));
  CHECK_THAT(refusal({1, 256, 128}, "w"), mentions("group size"));
  CHECK_THAT(refusal({1, 256, 256}, std::string(64, 'n')), mentions("63 bytes"));
}

}  // namespace
}  // namespace myelin::test
