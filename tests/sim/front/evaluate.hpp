// Runs one instruction form on given values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/isa/forms.hpp"

namespace myelin::sim::test {

using Values = std::vector<std::uint64_t>;

/// Throws if there is none.
isa::Form form_named(const std::string& mnemonic, std::size_t outputs, std::size_t inputs);

/// As hard as the machine may make it: the bits above each input's width are junk, and the outputs
/// are the same registers as the last inputs. A carry is the last input or output.
std::vector<Lanes> evaluate(const isa::Form& form, std::vector<Lanes> inputs);

struct Example {
  std::string mnemonic;
  Values inputs;
  Values outputs;
};

/// Checks every lane of each example.
void check_examples(const std::vector<Example>& examples);

}  // namespace myelin::sim::test
