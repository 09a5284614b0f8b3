// mma.sync: D = A * B + C, with the matrices spread over a warp's registers.
//
// Lanes come in 8 groups of 4. Group g holds rows g and g + 8 of A, C and D, and column g of B.
// One register of a group's four lanes holds a run of consecutive elements, lowest lane first.
// A's registers alternate between its two rows, and B's follow one another along K. C and D have
// two neighbouring columns in each lane, first for row g and then for row g + 8.
#include <algorithm>
#include <limits>

#include "sim/isa/float_mode.hpp"

namespace myelin::sim::isa {
namespace {

constexpr unsigned kGroups = 8;
constexpr unsigned kGroupSize = 4;

struct Shape {
  std::string_view name;
  /// M / 8.
  unsigned row_sets;
  unsigned k;
};

constexpr Shape kShapes[] = {{"m16n8k32", 2, 32},
                             {"m16n8k16", 2, 16},
                             {"m8n8k16", 1, 16},
                             {"m16n8k8", 2, 8},
                             {"m16n8k4", 2, 4}};

struct IntegerProduct {
  bool a_signed;
  bool b_signed;
  U16 saturates;
};

/// A row of A or a column of B for each group. 16-bit elements suit the host's dot products.
template <unsigned Runs>
using ByteVectors = S16[kGroups][16 * Runs];

/// The order along K is not PTX's, but it is the same for A and B, and quick to make.
template <unsigned Runs>
void unpack_bytes(const Lanes* const* registers, unsigned stride, bool is_signed,
                  ByteVectors<Runs>& vectors) {
  const U16 sign = is_signed ? 0x80 : 0;
  for (unsigned run = 0; run < Runs; ++run) {
    std::array<U32, kWarpSize> words;
    std::ranges::transform(*registers[run * stride], words.begin(), from_lane<U32>);
    const auto pairs = std::bit_cast<std::array<U16, 2 * kWarpSize>>(words);
    for (unsigned group = 0; group < kGroups; ++group) {
      for (unsigned i = 0; i < 8; ++i) {
        const U16 pair = pairs[8 * group + i];
        vectors[group][16 * run + i] = static_cast<S16>(((pair & 0xFF) ^ sign) - sign);
        vectors[group][16 * run + 8 + i] = static_cast<S16>(((pair >> 8) ^ sign) - sign);
      }
    }
  }
}

template <unsigned Size>
S32 dot_product(const S16 (&a)[Size], const S16 (&b)[Size]) {
  S32 total = 0;
  for (unsigned i = 0; i < Size; ++i) total += a[i] * b[i];
  return total;
}

U64 accumulate(S32 total, U64 c, bool saturates) {
  using Limits = std::numeric_limits<S32>;
  const S64 exact = S64{total} + from_lane<S32>(c);
  return static_cast<U32>(saturates ? std::clamp<S64>(exact, Limits::min(), Limits::max()) : exact);
}

template <unsigned RowSets, unsigned Runs>
void multiply_bytes(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  const auto product = std::bit_cast<IntegerProduct>(detail);
  const Lanes* const* b = inputs + RowSets * Runs;
  const Lanes* const* c = b + Runs;
  alignas(16) ByteVectors<Runs> columns;
  unpack_bytes<Runs>(b, 1, product.b_signed, columns);

  Lanes d[2 * RowSets];
  for (unsigned set = 0; set < RowSets; ++set) {
    alignas(16) ByteVectors<Runs> rows;
    unpack_bytes<Runs>(inputs + set, RowSets, product.a_signed, rows);
    S32 totals[kWarpSize * 2];
    for (unsigned row = 0; row < kGroups; ++row) {
      for (unsigned column = 0; column < kGroups; ++column) {
        totals[kGroups * row + column] = dot_product(rows[row], columns[column]);
      }
    }
    for (unsigned i = 0; i < 2; ++i) {
      const Lanes& addend = *c[2 * set + i];
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        d[2 * set + i][lane] =
            accumulate(totals[2 * lane + i], addend[lane], product.saturates != 0);
      }
    }
  }
  for (unsigned i = 0; i < 2 * RowSets; ++i) *outputs[i] = d[i];
}

struct FloatProduct {
  Format operands;
  /// Those of C and D. F16 is packed, two in a register.
  Format addend;
  Format result;
  U8 runs;
};

/// Element `index` of a row or column, whose registers are `stride` apart.
double element(const Lanes* const* registers, unsigned stride, Format format, unsigned group,
               unsigned index) {
  const unsigned per_lane = format == Format::Tf32 ? 1 : 2;
  const unsigned slot = index / per_lane;
  const U64 word = (*registers[slot / kGroupSize * stride])[group * kGroupSize + slot % kGroupSize];
  return to_double(word >> (format == Format::Tf32 ? 13 : 16 * (index % 2)), format, false);
}

/// Sums in double precision and rounds once. A GPU keeps fewer bits, in an order of its own.
void multiply_floats(Lanes* const* outputs, const Lanes* const* inputs, U32 detail) {
  const auto product = std::bit_cast<FloatProduct>(detail);
  const Lanes* const* b = inputs + 2 * product.runs;
  const Lanes* const* c = b + product.runs;
  const unsigned depth = product.runs * (product.operands == Format::Tf32 ? 4 : 8);
  double rows[2][kGroups][16];
  double columns[kGroups][16];
  for (unsigned group = 0; group < kGroups; ++group) {
    for (unsigned k = 0; k < depth; ++k) {
      rows[0][group][k] = element(inputs, 2, product.operands, group, k);
      rows[1][group][k] = element(inputs + 1, 2, product.operands, group, k);
      columns[group][k] = element(b, 1, product.operands, group, k);
    }
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    U64 d[4];
    for (unsigned i = 0; i < 4; ++i) {
      const U64 addend =
          product.addend == Format::F16 ? (*c[i / 2])[lane] >> (16 * (i % 2)) : (*c[i])[lane];
      double total = to_double(addend, product.addend, false);
      for (unsigned k = 0; k < depth; ++k) {
        total += rows[i / 2][lane / kGroupSize][k] * columns[lane % kGroupSize * 2 + i % 2][k];
      }
      d[i] = pack(to_real(total), product.result, Rounding::Nearest, false);
    }
    if (product.result == Format::F16) {
      for (unsigned i = 0; i < 2; ++i) (*outputs[i])[lane] = d[2 * i + 1] << 16 | d[2 * i];
    } else {
      for (unsigned i = 0; i < 4; ++i) (*outputs[i])[lane] = d[i];
    }
  }
}

Form matrix_form(Compute compute, U32 detail, unsigned operand_registers,
                 const std::vector<Type>& addend, std::vector<Type> result) {
  Form form{compute, detail, std::move(result),
            std::vector(operand_registers, Type{Type::Kind::Bits, 32})};
  for (const Type type : addend) form.inputs.push_back(type);
  form.whole_warp = true;
  return form;
}

MaybeForm decode_integers(Mnemonic& m, const Shape& shape) {
  const std::optional<unsigned> a = m.take_one_of({"u8", "s8"});
  const std::optional<unsigned> b = m.take_one_of({"u8", "s8"});
  const IntegerProduct product{a == 1U, b == 1U, m.take("satfinite")};
  if (!a || !b || shape.k < 16 || m.take_last() != "s32" || m.take_last() != "s32")
    return std::nullopt;
  const unsigned runs = shape.k / 16;
  Compute compute = runs == 2 ? multiply_bytes<2, 2> : multiply_bytes<2, 1>;
  if (shape.row_sets == 1) compute = multiply_bytes<1, 1>;
  const std::vector accumulators(2 * shape.row_sets, type_of<S32>());
  return matrix_form(compute, std::bit_cast<U32>(product), (shape.row_sets + 1) * runs,
                     accumulators, accumulators);
}

std::optional<Format> format_named(std::string_view name) {
  if (name == "tf32") return Format::Tf32;
  const std::optional<FloatType> type = float_type_named(name);
  if (!type || type->packed) return std::nullopt;
  return type->format;
}

MaybeForm decode_floats(Mnemonic& m, const Shape& shape) {
  const std::optional<Format> c = format_named(m.take_last());
  const std::optional<Format> b = format_named(m.take_last());
  const std::optional<Format> a = format_named(m.take_last());
  const std::optional<Format> d = format_named(m.take_last());
  if (!a || !c || !d || a != b || *a > Format::Tf32 || shape.row_sets != 2) return std::nullopt;
  const auto can_hold_sums = [&](Format f) {
    return f == Format::F32 || (f == Format::F16 && a == f);
  };
  const unsigned runs = shape.k / (a == Format::Tf32 ? 4 : 8);
  if (runs < 1 || runs > 2 || !can_hold_sums(*c) || !can_hold_sums(*d)) return std::nullopt;

  const auto registers = [](Format format) {
    const bool packed = format == Format::F16;
    return std::vector(packed ? 2 : 4, FloatType{format, packed}.operand());
  };
  const FloatProduct product{*a, *c, *d, static_cast<U8>(runs)};
  Form form = matrix_form(multiply_floats, std::bit_cast<U32>(product), 3 * runs, registers(*c),
                          registers(*d));
  form.exact = false;
  return form;
}

MaybeForm decode_mma(Mnemonic& m) {
  const bool row_then_column = m.take_one_of({"row", "col"}) == 0U && m.take("col");
  if (!row_then_column || !m.take("sync") || !m.take("aligned")) return std::nullopt;
  for (const Shape& shape : kShapes) {
    if (!m.take(shape.name)) continue;
    return float_type_named(m.last()) ? decode_floats(m, shape) : decode_integers(m, shape);
  }
  return std::nullopt;
}

constexpr Opcode kOpcodes[] = {{"mma", decode_mma}};

}  // namespace

std::span<const Opcode> matrix_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
