#pragma once

#include <array>

#include <myelin/verify/op_list.hpp>

namespace myelin::verify {

/// In the order of Comparison.
inline constexpr std::array kComparisonWords{"eq", "ne", "lt", "le", "gt", "ge", "within"};

/// The arguments of a primitive, beside its length.
struct PrimitiveForm {
  /// The name of the array that gives the length.
  std::string items = "x";
  bool integers_only = false;
  /// `values`, and with `layouts` the choice of holding them with the keys in records.
  bool values = false;
  bool layouts = false;
  bool key_bits = false;
  bool mask = false;
  bool predicate = false;
  bool bins = false;
  bool range = false;
  /// Its result is a float sum, which one NaN or infinity would hide.
  bool adds = false;
  /// Its everyday input has runs of equal items.
  bool runs = false;
};

Values draw_primitive(Choices& choices, const PrimitiveForm& form);
std::vector<Workload> primitive_workloads(const PrimitiveForm& form);

}  // namespace myelin::verify
