// What the commands share. CLI11 is slow to compile, so only program.cpp sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <myelin/context.hpp>

namespace myelin::verify {
class OpList;
}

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
  /// For a list: the option is repeated, and leaves the words after its value alone.
  bool one_value_each_time = false;
  bool names_output = false;
};

/// An option that names a file or folder to write. It refuses "-".
Option output_option(std::string name, std::string help, std::optional<std::string>* path,
                     std::string value_name = "FILE", bool required = false);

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
  /// Gets the words after the command's name unparsed, in place of `run`, and does not return.
  std::function<void(std::vector<std::string>)> take_over = {};
};

Command info_command();
Command ternary_command();
Command topk_command();
Command snn_command();
Command sat_command();
Command sim_command();
// The list must outlive the command.
Command verify_command(const verify::OpList& ops);
Command run_command(const verify::OpList& ops);
Command check_command(const verify::OpList& ops);
Command mutate_command(const verify::OpList& ops);
Command bench_command(const verify::OpList& ops);
Command gate_command(const verify::OpList& ops);

/// How a user calls this program: "myelin", or the path of a downstream project's tool.
std::string& program_name();

/// Replaces this process by the helper program `name`. Throws an Error if this build lacks it.
[[noreturn]] void hand_over(const std::string& name, std::vector<std::string> arguments,
                            const std::string& needs);

/// A whole number in decimal, no less than `least`. Throws std::invalid_argument.
std::uint64_t parse_count(const std::string& option, const std::string& text,
                          std::uint64_t least = 0);

/// Throws if both names are of one file.
void refuse_overwriting(const std::string& output, const std::string& input);

/// Throws now, and not after minutes of work, if this output cannot be made.
void require_writable(const std::string& output);

/// For a command that would otherwise succeed with nothing done.
[[noreturn]] void refuse_lacking(const Context& context);

/// A line on standard error.
void note(const std::string& text);

/// `word` as a POSIX shell reads it back.
std::string shell_quoted(const std::string& word);

}  // namespace myelin::cli
