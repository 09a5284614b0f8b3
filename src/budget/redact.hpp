// Keeps a user's paths and secrets out of files that get shared.
#pragma once

#include <string>
#include <string_view>

namespace myelin::budget {

/// Whose traces to remove. Either part may be empty.
struct User {
  std::string home;
  std::string name;
};

inline constexpr std::string_view kRedacted = "$REDACTED";

/// `text` with $REDACTED for tokens, $HOME for the home folder and $USER for the user's name.
/// In a Windows path, backslashes become slashes.
std::string redact(std::string_view text, const User& user);

/// Whether every string under this key is a secret.
bool is_secret_key(std::string_view key);

}  // namespace myelin::budget
