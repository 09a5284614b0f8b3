#include "sim/isa/float_mode.hpp"

#include <algorithm>

namespace myelin::sim::isa {

Type FloatType::operand() const {
  if (is_narrow()) return {Type::Kind::Bits, packed ? 32U : 16U};
  return {Type::Kind::Float, format == Format::F64 ? 64U : 32U};
}

std::optional<FloatType> float_type_named(std::string_view name) {
  if (name == "f32") return FloatType{Format::F32};
  if (name == "f64") return FloatType{Format::F64};
  const bool packed = name.ends_with("x2");
  if (packed) name.remove_suffix(2);
  if (name == "f16") return FloatType{Format::F16, packed};
  if (name == "bf16") return FloatType{Format::Bf16, packed};
  return std::nullopt;
}

U64 FloatMode::write(const Real& value) const {
  const U64 bits = pack(value, type.format, rounding, ftz);
  if (clamp == Clamp::None) return bits;
  if (value.is_nan()) return clamp == Clamp::Unit ? 0 : bits;
  if (value.negative) return 0;
  return clamp == Clamp::Unit ? std::min(bits, layout().one()) : bits;
}

std::optional<FloatMode> take_float_mode(Mnemonic& m) {
  const std::optional<FloatType> type = float_type_named(m.take_last());
  if (!type) return std::nullopt;
  const bool can_flush = type->format == Format::F32 || type->format == Format::F16;
  return FloatMode{.type = *type, .ftz = can_flush && m.take("ftz")};
}

std::optional<Rounding> take_rounding(Mnemonic& m) {
  const std::optional<unsigned> index = m.take_one_of({"rn", "rz", "rm", "rp"});
  if (!index) return std::nullopt;
  return static_cast<Rounding>(*index);
}

}  // namespace myelin::sim::isa
