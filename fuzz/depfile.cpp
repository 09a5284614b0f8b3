// Dependency files: the names of a rule are read back as a compiler writes them.
#include "gate/listings.hpp"
#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const std::vector<std::string> names = gate::first_rule(input);
  std::string text;
  for (const std::string& name : names) {
    require(!name.empty() && name.find('\n') == std::string::npos, "a name is part of one line");
    for (const char c : name) {
      if (c == ' ' || c == '#' || c == '\\') text += '\\';
      text.append(c == '$' ? 2 : 1, c);
    }
    text += " \\\n  ";
  }
  require(gate::first_rule(text + "\nanother: rule\n") == names, "names are read back the same");
}
