// sanitize_diagnostic: a second pass changes nothing, and no text keeps a later secret in view.
#include <string>

#include <myelin/error.hpp>

#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const std::string clean = sanitize_diagnostic(input);
  require(sanitize_diagnostic(clean) == clean, "a second pass changes nothing");

  // libFuzzer learns the words that the harness looks for, and then puts them in its inputs.
  constexpr std::string_view kSecret = "hunter2";
  if (input.find(kSecret) != input.npos) return;
  for (const char* field : {" , password=hunter2", " , /home/hunter2/key"}) {
    require(sanitize_diagnostic(std::string(input) + field).find(kSecret) == input.npos,
            "a secret or a path is hidden, whatever comes before it");
  }
}
