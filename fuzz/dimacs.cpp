// DIMACS files, plain and compressed. What is read must come back the same from a plain copy.
#include "formats/sat/dimacs.hpp"

#include <algorithm>
#include <cstdlib>

#include "formats/error.hpp"
#include "formats/text.hpp"
#include "harness.hpp"

namespace myelin::fuzz {
namespace {

constexpr std::size_t kUnpackedBytes = 1 << 18;

formats::Dimacs read(std::string_view text) {
  formats::InputFile file(formats::Source{formats::as_bytes(text), "input"});
  return formats::read_dimacs(file, kUnpackedBytes);
}

}  // namespace

void fuzz_one(std::string_view input) {
  formats::Dimacs dimacs;
  try {
    dimacs = read(input);
  } catch (const formats::FormatError& error) {
    return require(formats::printable(error.what()) == error.what(), "messages are printable");
  }
  const Cnf& cnf = dimacs.cnf;
  require(cnf.variables <= kMostSatVariables, "the variables are within the limit");
  require(cnf.literals.size() <= kUnpackedBytes, "no more is unpacked than the limit");
  require(cnf.literals.empty() || cnf.literals.back() == 0, "the last clause is closed");

  std::string copy =
      "p cnf " + std::to_string(cnf.variables) + " " + std::to_string(dimacs.clauses) + "\n";
  for (const std::int32_t literal : cnf.literals) {
    require(static_cast<std::size_t>(std::llabs(literal)) <= cnf.variables,
            "literals are in range");
    copy += std::to_string(literal) + "\n";
  }
  const formats::Dimacs again = read(copy);
  require(again.cnf.literals == cnf.literals && again.warnings.empty(), "a copy is the same");
}

}  // namespace myelin::fuzz
