// A file's trit has a place (a byte, and a field or digit of it) and a coding. Unpack inverts pack
// if no two trits share a place and a byte's coding can be undone, so those are proved apart.
#include "formats/ternary/layouts.hpp"
#include "proofs/ternary/meanings.hpp"
#include "proofs/ternary/topics.hpp"

namespace myelin::proofs {
namespace {

using namespace formats::layouts;

struct Place {
  z3::expr byte;
  z3::expr shift;
};

/// Two weights' places are 2-bit fields among `bytes` bytes, and differ unless the weights are one.
void claim_apart(Statement& s, const Place& a, const Place& b, const z3::expr& same_weight,
                 const z3::expr& bytes) {
  s.claim(a.byte < bytes);
  s.claim(a.shift == 0 || a.shift == 2 || a.shift == 4 || a.shift == 6);
  s.claim(same_weight || a.byte != b.byte || a.shift != b.shift);
}

template <Index (*byte)(Index), Index (*shift)(Index)>
Place place_of(const z3::expr& element) {
  return {byte(Index(element)).value(), shift(Index(element)).value()};
}

constexpr auto kTq2Place = place_of<tq2_byte<Index>, tq2_shift<Index>>;
constexpr auto kI2sPlace = place_of<i2s_byte<Index>, i2s_shift<Index>>;
constexpr auto kGoz1Place = place_of<goz1_byte<Index>, goz1_shift<Index>>;

void claim_flat_no_overlap(Statement& s, Place (*place)(const z3::expr&), const z3::expr& weights,
                           const z3::expr& bytes) {
  const z3::expr a = s.natural("a");
  const z3::expr b = s.natural("b");
  s.assume(Index::fits(weights) && a < weights && b < weights);
  claim_apart(s, place(a), place(b), a == b, bytes);
}

void tq2_no_overlap(Statement& s) {
  claim_flat_no_overlap(s, kTq2Place, s.context().int_val(kTqBlockWeights),
                        s.context().int_val(kTq2CodeBytes));
}

void i2s_no_overlap(Statement& s) {
  const z3::expr blocks = s.natural("blocks");
  claim_flat_no_overlap(s, kI2sPlace, blocks * int{kI2sBlockWeights}, blocks * int{kI2sBlockBytes});
}

void goz1_no_overlap(Statement& s) {
  const z3::expr weights = s.natural("weights");
  claim_flat_no_overlap(s, kGoz1Place, weights, (weights + 3) / 4);
}

/// A run of `lanes` bytes holds four times as many weights, one field of every byte after another.
void claim_positions(Statement& s, Place (*place)(const z3::expr&), int lanes, bool from_the_top) {
  const z3::expr run = s.natural("run");
  const z3::expr field = s.natural("field");
  const z3::expr lane = s.natural("lane");
  const z3::expr element = (4 * run + field) * lanes + lane;
  s.assume(field < 4 && lane < lanes && Index::fits(element));
  const Place found = place(element);
  s.claim(found.byte == run * lanes + lane);
  s.claim(found.shift == 2 * (from_the_top ? 3 - field : field));
}

void tq2_positions(Statement& s) { claim_positions(s, kTq2Place, 32, false); }
void i2s_positions(Statement& s) { claim_positions(s, kI2sPlace, 32, true); }
void goz1_positions(Statement& s) { claim_positions(s, kGoz1Place, 1, false); }

/// A matrix of 4 `packed_rows` x `columns` weights, fewer than 2^64.
struct BitnetMatrix {
  explicit BitnetMatrix(Statement& s)
      : packed_rows(s.natural("packed_rows")), columns(s.natural("columns")) {
    s.assume(Index::fits(4 * packed_rows * columns));
  }

  Place place(Statement& s, const z3::expr& row, const z3::expr& column) const {
    s.assume(row < 4 * packed_rows && column < columns);
    return {bitnet_byte(Index(row), Index(column), Index(packed_rows), Index(columns)).value(),
            bitnet_shift(Index(row), Index(packed_rows)).value()};
  }

  z3::expr packed_rows;
  z3::expr columns;
};

void bitnet_no_overlap(Statement& s) {
  const BitnetMatrix matrix(s);
  const z3::expr row_a = s.natural("row_a");
  const z3::expr column_a = s.natural("column_a");
  const z3::expr row_b = s.natural("row_b");
  const z3::expr column_b = s.natural("column_b");
  const Place a = matrix.place(s, row_a, column_a);
  const Place b = matrix.place(s, row_b, column_b);
  const z3::expr& rows = matrix.packed_rows;
  use_order_lemmas({z3::mod(row_a, rows), z3::mod(row_b, rows), rows}, matrix.columns);
  use_order_lemmas({row_a / rows, row_b / rows, s.context().int_val(4)}, rows);
  claim_apart(s, a, b, row_a == row_b && column_a == column_b, matrix.packed_rows * matrix.columns);
}

void bitnet_positions(Statement& s) {
  const BitnetMatrix matrix(s);
  const z3::expr quarter = s.natural("quarter");
  const z3::expr packed_row = s.natural("packed_row");
  const z3::expr column = s.natural("column");
  s.assume(quarter < 4 && packed_row < matrix.packed_rows);
  const Place found = matrix.place(s, quarter * matrix.packed_rows + packed_row, column);
  s.claim(found.byte == packed_row * matrix.columns + column && found.shift == 2 * quarter);
}

/// Stores four fields in a byte and reads them back.
std::vector<z3::expr> through_a_byte(Statement& s, const std::vector<z3::expr>& fields) {
  z3::expr byte = s.context().bv_val(0, Word::kBits);
  for (int i = 0; i < 4; ++i)
    byte = byte | encode_field(Word(fields[i]), Word(word_of(byte, 2 * i))).value();
  s.claim(z3::ult(byte, 256));
  std::vector<z3::expr> read;
  for (int i = 0; i < 4; ++i) {
    s.claim(field_at(byte, word_of(byte, i)) == fields[i]);
    read.push_back(decode_field(Word(byte), Word(word_of(byte, 2 * i))).value());
  }
  return read;
}

/// Any codes, the reserved one too.
std::vector<z3::expr> any_codes(Statement& s, int count) {
  std::vector<z3::expr> codes;
  codes.reserve(count);
  for (int i = 0; i < count; ++i) codes.push_back(s.below("code" + std::to_string(i), 4));
  return codes;
}

std::vector<z3::expr> biased_codes(Statement& s, const std::vector<z3::expr>& codes) {
  std::vector<z3::expr> biased;
  for (const z3::expr& code : codes) {
    biased.push_back(biased_from_code(Word(code)).value());
    s.claim(biased.back() == trit_of_code(code) + 1);
  }
  return biased;
}

void claim_read_back(Statement& s, const Word& read, const z3::expr& written) {
  s.claim(read.value() == z3::ite(written == 3, word_of(written, 0), written));
}

void biased_round_trip(Statement& s) {
  const auto codes = any_codes(s, 4);
  const auto read = through_a_byte(s, biased_codes(s, codes));
  for (int i = 0; i < 4; ++i) claim_read_back(s, code_from_biased(Word(read[i])), codes[i]);
}

void goz1_round_trip(Statement& s) {
  const auto codes = any_codes(s, 4);
  const auto read = through_a_byte(s, codes);
  for (int i = 0; i < 4; ++i) claim_read_back(s, code_from_goz1(Word(read[i])), codes[i]);
}

constexpr int kTq1Digits = 5;

void tq1_round_trip(Statement& s) {
  const auto codes = any_codes(s, kTq1Digits);
  const auto biased = biased_codes(s, codes);
  z3::expr number = s.context().bv_val(0, Word::kBits);
  for (int i = 0; i < kTq1Digits; ++i)
    number = number + tq1_term(Word(biased[i]), Word(word_of(number, i))).value();
  s.claim(number == 81 * biased[0] + 27 * biased[1] + 9 * biased[2] + 3 * biased[3] + biased[4]);
  const Word byte = tq1_encode(Word(number));
  s.claim(z3::ult(byte.value(), 256));
  for (int i = 0; i < kTq1Digits; ++i) {
    claim_read_back(s, code_from_biased(tq1_decode(byte, Word(word_of(number, i)))), codes[i]);
  }
}

void tq1_any_byte(Statement& s) {
  const Word byte(s.below("byte", 256));
  const Word digit(s.below("digit", kTq1Digits));
  s.claim(z3::ult(tq1_decode(byte, digit).value(), 3));
}

void tq1_no_overlap(Statement& s) {
  const Word a(s.below("a", kTqBlockWeights));
  const Word b(s.below("b", kTqBlockWeights));
  s.claim(z3::ult(tq1_byte(a).value(), int{kTq1CodeBytes}) &&
          z3::ult(tq1_digit(a).value(), kTq1Digits));
  s.claim(a.value() == b.value() || tq1_byte(a).value() != tq1_byte(b).value() ||
          tq1_digit(a).value() != tq1_digit(b).value());
}

void tq1_positions(Statement& s) {
  const z3::expr element = s.below("element", kTqBlockWeights);
  const z3::expr byte = tq1_byte(Word(element)).value();
  const z3::expr digit = tq1_digit(Word(element)).value();
  const auto in_run = [&](int first_element, int first_byte, int bytes) {
    return byte == first_byte + z3::urem(element - first_element, bytes) &&
           digit == z3::udiv(element - first_element, bytes);
  };
  s.claim(z3::ite(element < 160, in_run(0, 0, 32),
                  z3::ite(element < 240, in_run(160, 32, 16), in_run(240, 48, 4))));
}

}  // namespace

Proofs file_format_proofs() {
  const std::string apart = "each weight has a field of its own, inside the code bytes";
  const std::string placed = "each weight lies where the format says";
  const std::string biased = "a byte holds each trit plus 1, and reading it inverts writing it";
  return {
      {"tq1_0.round_trip",
       "reading a byte's five digits inverts writing them",
       tq1_round_trip,
       {242, 121}},
      {"tq1_0.any_byte",
       "every byte, written by us or not, gives trits",
       tq1_any_byte,
       {0xFF, 0x1FF}},
      {"tq1_0.no_overlap",
       "each weight has a digit of its own, inside the code bytes",
       tq1_no_overlap,
       {16, 15}},
      {"tq1_0.positions", placed, tq1_positions, {240, 241}},
      {"tq2_0.round_trip", biased, biased_round_trip, {2, 1}},
      {"tq2_0.no_overlap", apart, tq2_no_overlap, {128, 256}},
      {"tq2_0.positions", placed, tq2_positions, {32, 16}},
      {"i2_s.round_trip", biased, biased_round_trip, {1, 0}},
      {"i2_s.no_overlap", apart, i2s_no_overlap, {6, 7}},
      {"i2_s.positions", placed, i2s_positions, {128, 64}},
      {"bitnet.round_trip", biased, biased_round_trip, {3, 4}},
      {"bitnet.no_overlap", apart, bitnet_no_overlap, {2, 1}},
      {"bitnet.positions", placed, bitnet_positions, {2, 1}},
      {"goz1.round_trip",
       "reading a byte inverts writing it, and the reserved code gives 0",
       goz1_round_trip,
       {3, 7}},
      {"goz1.no_overlap", apart, goz1_no_overlap, {2, 1}},
      {"goz1.positions", placed, goz1_positions, {4, 3}},
  };
}

}  // namespace myelin::proofs
