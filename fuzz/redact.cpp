// Redaction of manifests: no text round a token or a home folder keeps it in view.
#include "budget/redact.hpp"

#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const budget::User user{"/home/someone", "someone"};
  const std::string token = "ghp_" + std::string(36, 'x');
  const std::string text(input);
  const auto hides = [&](const std::string& secret, const std::string& word) {
    const std::string whole = std::string(text).append(1, ' ').append(secret).append(text);
    return text.find(word) != text.npos || budget::redact(whole, user).find(word) == text.npos;
  };
  require(hides(token + " ", token), "a token is hidden");
  require(hides(user.home + "/src ", user.name), "the home folder is hidden");

  // The input names the user too: its first line is the home folder, and its last the name.
  budget::redact(text, {text.substr(0, text.find('\n')), text.substr(text.rfind('\n') + 1)});
}
