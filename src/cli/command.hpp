// What the commands share. CLI11 is slow to compile, so only main.cpp sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <myelin/context.hpp>

namespace myelin::cli {

enum ExitCode { Success = 0, CheckFailed = 1, BadInput = 2, Unavailable = 3 };

struct Option {
  /// Such as "-o,--output". Without a dash it is positional.
  std::string name;
  std::string help;
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> target;
  bool required = false;
  std::string value_name = "TEXT";
  std::vector<std::string> allowed = {};
};

struct Common {
  std::optional<std::string> backend;
  bool json = false;

  /// Nothing for "auto". Throws for a name that this build does not have.
  std::optional<Backend> named_backend() const;
  /// The named backend. Without a name, the GPU if there is one, and else the CPU with a note.
  Context open_context() const;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options = {};
  std::function<int(const Common&)> run = {};
  std::vector<Command> subcommands = {};
  /// More help, given the first positional argument, which may be empty.
  std::function<std::string(const std::string&)> footer = {};
  /// From the first positional argument on, every word is one.
  bool options_come_first = false;
};

Command info_command();
Command verify_command();
Command run_command();
Command ternary_command();
Command sim_command();

/// Replaces this process by the helper program `name`. Throws an Error if this build lacks it.
[[noreturn]] void hand_over(const std::string& name, std::vector<std::string> arguments,
                            const std::string& needs);

/// A whole number in decimal, no less than `least`. Throws std::invalid_argument.
std::uint64_t parse_count(const std::string& option, const std::string& text,
                          std::uint64_t least = 0);

/// Throws if both names are of one file.
void refuse_overwriting(const std::string& output, const std::string& input);

/// A line on standard error.
void note(const std::string& text);

/// `word` as a POSIX shell reads it back.
std::string shell_quoted(const std::string& word);

}  // namespace myelin::cli
