// Waivers of mutants: a file is refused, or each id has a reason and is read back as it is written.
#include "mutation/waivers.hpp"

#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const auto waivers =
      unless_refused<std::invalid_argument>([&] { return mutation::parse_waivers(input); });
  if (!waivers) return;
  std::string text = "myelin-waivers 1\n";
  for (const auto& [id, reason] : *waivers) {
    require(!reason.empty(), "a waiver has a reason");
    text.append(id).append(" ").append(reason).append("\n");
  }
  require(mutation::parse_waivers(text) == *waivers, "waivers are read back the same");
}
