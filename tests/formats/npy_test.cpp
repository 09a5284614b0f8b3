#include "formats/npy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/half.hpp"
#include "helpers.hpp"

namespace myelin::test {
namespace {

using namespace formats;
using Floats = std::vector<float>;

std::string with_header(const std::string& header, const std::string& data = "", char version = 1) {
  const std::string length = u32(header.size()).substr(0, version == 1 ? 2 : 4);
  return "\x93NUMPY" + raw(version, '\0') + length + header + data;
}

std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                const std::string& fortran = "False", char version = 1) {
  return with_header(
      "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n",
      data, version);
}

template <class T = float>
std::vector<T> values(const std::string& file) {
  return NpyArray(source_of(file)).as<T>();
}

template <class T = float>
std::string refusal(const std::string& file) {
  return refusal_of([&] { values<T>(file); });
}

TEST_CASE("every number type is read in either byte order", "[npy]") {
  struct Sample {
    std::string code;
    std::string name;
    std::string bytes;
    float value;
  };
  const std::vector<Sample> samples = {
      {"b1", "bool", "\x02", 1},
      {"i1", "int8", "\xfe", -2},
      {"i2", "int16", raw<std::int16_t>(-300), -300},
      {"i4", "int32", raw(-70000), -70000},
      {"i8", "int64", raw(-(std::int64_t{1} << 40)), -0x1p40F},
      {"u1", "uint8", "\xfe", 254},
      {"u2", "uint16", raw<std::uint16_t>(65000), 65000},
      {"u4", "uint32", u32(1U << 31), 0x1p31F},
      {"u8", "uint64", u64(1ULL << 63), 0x1p63F},
      {"f2", "float16", "\x02\x30", 0.125244140625F},
      {"f4", "float32", raw(0x1p-149F), 0x1p-149F},
      {"f8", "float64", raw(0.1), 0.1F},
      {"f16", "longdouble", raw(-0.1L), -0.1F},
  };
  for (const Sample& sample : samples) {
    CAPTURE(sample.code);
    const std::string little = npy('<' + sample.code, "(2,)", sample.bytes + sample.bytes);
    const std::string swapped(sample.bytes.rbegin(), sample.bytes.rend());
    CHECK(dtype_name(NpyArray(source_of(little)).dtype()) == sample.name);
    CHECK(values(little) == Floats(2, sample.value));
    CHECK(values(npy('>' + sample.code, "(2,)", swapped + swapped)) == Floats(2, sample.value));
  }
}

TEST_CASE("Fortran order comes out row-major", "[npy]") {
  const std::string data = raw<char>(0) + "\6\2\10\4\12\1\7\3\11\5\13";
  CHECK(values<std::uint8_t>(npy("|u1", "(2, 3, 2)", data, "True")) ==
        std::vector<std::uint8_t>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

TEST_CASE("every version, rank and spelling of a header is read", "[npy]") {
  for (const char version : {1, 2, 3}) {
    CHECK(values(npy("<f4", "()", raw(7.F), "False", version)) == Floats{7});
  }
  const std::string old =
      with_header(R"({"shape":(1L,2L),"fortran_order":False,"descr":"=i1"})", "\1\2");
  CHECK(NpyArray(source_of(old)).shape() == Shape{1, 2});
  CHECK(values(old) == Floats{1, 2});
  CHECK(values(npy(">f8", "(1000, 0)", "", "True")).empty());
}

TEST_CASE("a value is converted exactly or refused with its place", "[npy]") {
  constexpr auto kMax = std::numeric_limits<std::uint64_t>::max();
  CHECK(values<std::uint64_t>(npy(">u8", "()", u64(kMax))).at(0) == kMax);
  CHECK(values<std::int8_t>(npy("<f8", "(2,)", raw(-128., 127.))) ==
        std::vector<std::int8_t>{-128, 127});
  CHECK(std::isinf(values(npy("<f8", "()", raw(HUGE_VAL))).at(0)));
  // Through a double, this would round twice and end at 2^60.
  CHECK(values(npy("<u8", "()", u64((1ULL << 60) + (1ULL << 36) + 1))).at(0) == 0x1.000002p60F);

  CHECK(refusal<std::int8_t>(npy("<i4", "(2, 2)", raw(0, 128, 0, 0), "True")) ==
        "f: element [1, 0] at byte 73: 128 does not fit int8");
  CHECK_THAT(refusal<std::int32_t>(npy("<f4", "()", raw(0.1F))), mentions(": 0.1 is not a whole"));
  CHECK_THAT(refusal<std::uint32_t>(npy("|i1", "()", "\xff")), mentions("-1 does not fit uint32"));
  CHECK_THAT(refusal<std::uint64_t>(npy("<f8", "()", raw(0x1p64))),
             mentions("does not fit uint64"));
  CHECK_THAT(refusal<std::uint8_t>(npy("<f4", "()", raw(NAN))), mentions("nan does not fit uint8"));
  CHECK_THAT(refusal(npy("<f8", "()", raw(-1e39))), mentions("-1e+39 does not fit float32"));
}

TEST_CASE("a bad .npy file is refused with the cause", "[npy]") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {npy("<c8", "()", ""), "descr at byte 20: '<c8' holds complex"},
      {npy("|O", "()", ""), "Python objects"},
      {npy("<U3", "()", ""), "strings"},
      {npy("<M8[s]", "()", ""), "dates"},
      {npy("<V2", "()", ""), "bfloat16"},
      {npy("<f3", "()", ""), "unknown type"},
      {with_header("{'descr': [('a', '<f4')]}"), "structured"},
      {"PK\3\4 and more", ".npz"},
      {"1, 2, 3\n", "not an .npy file"},
      {npy("<f4", "()", "", "False", 4), "version at byte 6"},
      {npy("<f4", "()", "", "0"), "True or False"},
      {npy("<f4", "(-1,)", ""), "shape at byte 61: expected a size"},
      {npy("<f4", "(4294967296, 4294967296)", ""), "too large"},
      {npy("<f4", "(1000000000000, 0)", ""), "empty array"},
      {npy("<f4", "(1000000000000,)", ""), "needs 4000000000000 bytes"},
      {npy("|u1", "(1,)", "ab"), "the file has 1 more"},
      {with_header("{'descr': '<f4', 'shape': ()}"), "'fortran_order' is missing"},
      {with_header("{'shape': (), 'shape': ()}"), "repeated"},
  };
  for (const auto& [file, cause] : cases) CHECK_THAT(refusal(file), mentions(cause));
  check_prefixes_are_refused(npy("<i2", "(2,)", "abcd"), values<float>);
}

TEST_CASE("the writer gives NumPy's header, and is read back", "[npy]") {
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  CHECK(to_string(encode_npy({2}, Floats{1, 2})) == with_header(header + '\n', raw(1.F, 2.F)));
  for (const Shape& shape : {Shape{}, Shape{1}, Shape(64, 1)}) {
    const std::string file = to_string(encode_npy(shape, std::vector<std::int8_t>{-5}));
    CHECK(NpyArray(source_of(file)).shape() == shape);
    CHECK(values(file) == Floats{-5});
  }
  CHECK_THROWS_AS(encode_npy({3}, Floats{1, 2}), std::invalid_argument);
}

TEST_CASE("fp16 converts exactly, and rounds ties to even", "[npy]") {
  CHECK(half_to_float(1) == 0x1p-24F);
  CHECK(half_to_float(0xFBFF) == -65504);
  CHECK(std::isnan(half_to_float(0x7C01)));
  for (std::uint16_t half = 0; half < 0x7C00; ++half) {
    const float low = half_to_float(half);
    const float tie = (low + std::min(half_to_float(half + 1), 65536.F)) / 2;
    REQUIRE(float_to_half(-low) == (half | 0x8000));
    REQUIRE(float_to_half(std::nextafter(tie, 0.F)) == half);
    REQUIRE(float_to_half(tie) == half + half % 2);
    REQUIRE(float_to_half(std::nextafter(tie, 1e9F)) == half + 1);
  }
  CHECK(float_to_half(std::numeric_limits<float>::max()) == 0x7C00);
}

}  // namespace
}  // namespace myelin::test
