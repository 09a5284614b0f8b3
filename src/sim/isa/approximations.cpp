// The .approx instructions. PTX bounds their error and leaves their bits open, so they are computed
// in double precision and rounded: within those bounds, but not a GPU's bits.
#include <cerrno>
#include <cmath>

#include "sim/isa/float_mode.hpp"

namespace myelin::sim::isa {
namespace {

double reciprocal(double x) { return 1 / x; }
double root(double x) { return std::sqrt(x); }
double reciprocal_root(double x) { return 1 / std::sqrt(x); }
double sine(double x) { return std::sin(x); }
double cosine(double x) { return std::cos(x); }
double logarithm(double x) { return std::log2(x); }
double power(double x) { return std::exp2(x); }
double hyperbolic_tangent(double x) { return std::tanh(x); }

template <double (*Function)(double)>
U64 approximate(FloatMode m, U64 a) {
  // errno belongs to the program under test.
  const int saved = errno;
  const double result = Function(to_double(a, m.type.format, m.ftz));
  errno = saved;
  return m.write(to_real(result));
}

U64 divide_full(FloatMode m, U64 a, U64 b) { return m.write(quotient(m.read(a), m.read(b))); }

/// a * (1 / b), where the reciprocal of anything above 2^126 is zero.
U64 divide_fast(FloatMode m, U64 a, U64 b) {
  const double divisor = to_double(b, Format::F32, m.ftz);
  if (!(std::abs(divisor) > 0x1p126)) return divide_full(m, a, b);
  return m.write(product(m.read(a), {.negative = divisor < 0}));
}

Form inexact(Form form) {
  form.exact = false;
  return form;
}

template <double (*Function)(double), Format... Others>
MaybeForm decode(Mnemonic& m) {
  const std::optional<FloatType> type = float_type_named(m.take_last());
  if (!type || !m.take("approx")) return std::nullopt;
  if (type->format != Format::F32 && ((type->format != Others) && ...)) return std::nullopt;
  return inexact(float_form<approximate<Function>>({.type = *type, .ftz = m.take("ftz")}));
}

MaybeForm decode_div(Mnemonic& m) {
  const std::optional<FloatMode> mode = take_float_mode(m);
  if (!mode || mode->type.format != Format::F32) return std::nullopt;
  if (m.take("approx")) return inexact(float_form<divide_fast>(*mode));
  if (m.take("full")) return inexact(float_form<divide_full>(*mode));
  return std::nullopt;
}

constexpr Opcode kOpcodes[] = {{"div", decode_div},
                               {"rcp", decode<reciprocal, Format::F64>},
                               {"sqrt", decode<root>},
                               {"rsqrt", decode<reciprocal_root, Format::F64>},
                               {"sin", decode<sine>},
                               {"cos", decode<cosine>},
                               {"lg2", decode<logarithm>},
                               {"ex2", decode<power, Format::F16, Format::Bf16>},
                               {"tanh", decode<hyperbolic_tangent, Format::F16, Format::Bf16>}};

}  // namespace

std::span<const Opcode> approximate_opcodes() { return kOpcodes; }

}  // namespace myelin::sim::isa
