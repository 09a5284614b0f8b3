#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/command.hpp"

namespace myelin::cli {
namespace {

constexpr const char* kExitCodes =
    "Exit codes: 0 success, 1 a failed check, 2 bad input or usage, 3 an unavailable backend.";

struct AddOption {
  CLI::App& app;
  const Option& option;

  CLI::Option* operator()(bool* flag) const {
    return app.add_flag(option.name, *flag, option.help);
  }
  CLI::Option* operator()(std::optional<std::string>* value) const {
    return app.add_option_function<std::string>(
        option.name, [value](const std::string& text) { *value = text; }, option.help);
  }
  CLI::Option* operator()(std::string* value) const {
    return app.add_option(option.name, *value, option.help);
  }
  CLI::Option* operator()(std::vector<std::string>* values) const {
    return app.add_option(option.name, *values, option.help);
  }
};

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* added = std::visit(AddOption{app, option}, option.target);
  added->required(option.required);
  if (!std::holds_alternative<bool*>(option.target))
    added->type_name(option.name.starts_with('-') ? option.value_name : "");
  if (!option.allowed.empty()) added->check(CLI::IsMember(option.allowed));
}

void add_command(CLI::App& parent, const Command& command, Common& common, const Command*& chosen) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) add_option(app, option);
  add_option(app, {"--backend", "auto (the default), cpu or cuda", &common.backend, false, "NAME"});
  add_option(app, {"--json", "Print the result as JSON", &common.json});
  if (command.footer) {
    app.footer([&] {
      const auto& given = app.get_option(command.options.front().name)->results();
      return command.footer(given.empty() ? "" : given.front());
    });
  }
  for (const Command& subcommand : command.subcommands)
    add_command(app, subcommand, common, chosen);
  if (command.run) {
    app.callback([&] { chosen = &command; });
  } else {
    app.require_subcommand(1);
  }
}

int run(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words[0] == "prove") {
    hand_over("prove", {words.begin() + 1, words.end()}, "Z3 (Debian: libz3-dev) when it is built");
  }

  CLI::App app("GPU kernels that come with their evidence.", "myelin");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  const std::vector commands{info_command(), verify_command(), run_command(), ternary_command()};
  Common common;
  const Command* chosen = nullptr;
  for (const Command& command : commands) add_command(app, command, common, chosen);
  app.add_subcommand("prove", "Prove the layouts and limits with Z3");
  app.footer(kExitCodes);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Success : BadInput;
  }
  if (chosen != nullptr) return chosen->run(common);
  std::cerr << app.help();
  return BadInput;
}

int exit_code_of(const Error& error) {
  const bool too_large = error.kind() == Error::Kind::OutOfMemory;
  return too_large || error.kind() == Error::Kind::InvalidInput ? BadInput : Unavailable;
}

}  // namespace
}  // namespace myelin::cli

int main(int argc,
         char** argv) {  // NOLINT(bugprone-exception-escape): only if note() runs out of memory
  using namespace myelin::cli;
  try {
    const int code = run(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return code;
  } catch (const myelin::Error& error) {
    note(error.what());
    return exit_code_of(error);
  } catch (const std::bad_alloc&) {
    note("the input needs more memory than this machine has");
  } catch (const std::exception& error) {
    note(error.what());
  }
  return BadInput;
}
