#include "evaluate.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/catch.hpp"

namespace myelin::sim::test {

isa::Form form_named(const std::string& mnemonic, std::size_t outputs, std::size_t inputs) {
  std::optional<isa::Form> form = isa::find_form(mnemonic, outputs, inputs);
  if (!form) throw std::runtime_error("no form for " + mnemonic);
  return *form;
}

std::vector<Lanes> evaluate(const isa::Form& form, std::vector<Lanes> inputs) {
  for (std::size_t i = 0; i < form.inputs.size(); ++i) {
    const unsigned bits = form.inputs[i].bits;
    if (bits == 1 || bits == 64) continue;
    for (std::uint64_t& lane : inputs[i]) lane ^= (0xA5C3965A3C69A5C3 + 2 * i) << bits;
  }
  const std::size_t outputs = form.outputs.size() + (form.writes_carry ? 1 : 0);
  inputs.resize(std::max(inputs.size(), outputs));
  std::vector<Lanes*> registers(inputs.size());
  std::ranges::transform(inputs, registers.begin(), [](Lanes& lanes) { return &lanes; });
  form.compute(&registers[registers.size() - outputs], registers.data(), form.detail);
  return {inputs.end() - static_cast<std::ptrdiff_t>(outputs), inputs.end()};
}

void check_examples(const std::vector<Example>& examples) {
  for (const auto& [mnemonic, inputs, outputs] : examples) {
    const bool reads_carry = mnemonic.find("c.") == 3 && !mnemonic.starts_with("popc");
    const bool writes_carry = mnemonic.find(".cc") != std::string::npos;
    const isa::Form form = form_named(mnemonic, outputs.size() - (writes_carry ? 1 : 0),
                                      inputs.size() - (reads_carry ? 1 : 0));
    std::vector<Lanes> registers(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) registers[i].fill(inputs[i]);
    Values results;
    for (const Lanes& result : evaluate(form, registers)) {
      CHECK(std::ranges::count(result, result[0]) == kWarpSize);
      results.push_back(result[0]);
    }
    UNSCOPED_INFO(mnemonic + " of " + Catch::StringMaker<Values>::convert(inputs));
    CHECK(results == outputs);
  }
}

}  // namespace myelin::sim::test
