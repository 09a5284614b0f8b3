#include "cli/program.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "backends/select.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

using Words = std::vector<std::string>;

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
    return app.add_option(option.name, *values, option.help)
        ->allow_extra_args(!option.one_value_each_time);
  }
};

std::string refuse_dash(const std::string& path) {
  if (path != "-") return "";
  return "'-' does not mean standard output here; give a path, such as /dev/stdout or ./-";
}

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* added = std::visit(AddOption{app, option}, option.target);
  added->required(option.required);
  if (!std::holds_alternative<bool*>(option.target))
    added->type_name(option.name.starts_with('-') ? option.value_name : "");
  if (!option.allowed.empty()) added->check(CLI::IsMember(option.allowed));
  if (option.names_output) added->check(refuse_dash);
}

void add_command(CLI::App& parent, const Command& command, Common& common, const Command*& chosen) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) add_option(app, option);
  add_option(app, {"--backend", "auto (the default), cpu, cuda, sim or webgpu", &common.backend,
                   false, "NAME"});
  add_option(app, {"--json", "Print the result as JSON", &common.json});
  app.positionals_at_end(command.options_come_first);
  if (command.footer) {
    app.footer([&] {
      const auto& given = app.get_option(command.options.front().name)->results();
      return command.footer(given.empty() ? "" : given.front());
    });
  }
  for (const Command& subcommand : command.subcommands)
    add_command(app, subcommand, common, chosen);
  if (command.run) app.callback([&] { chosen = &command; });
}

/// Where the first word is from `at` on that is neither --json nor --backend with its value.
std::size_t skip_common_options(const Words& words, std::size_t at) {
  while (at < words.size()) {
    const std::string& word = words[at];
    if (word != "--json" && word != "--backend" && !word.starts_with("--backend=")) break;
    at += word == "--backend" ? 2 : 1;
  }
  return std::min(at, words.size());
}

/// Moves the command's name ahead of --json and --backend, which may be given before it.
void hoist_command(Words& words, const std::vector<Command>& commands, std::size_t at = 0) {
  const auto word = words.begin() + static_cast<std::ptrdiff_t>(skip_common_options(words, at));
  if (word == words.end() || *word == "-h" || *word == "--help" || *word == "--version") return;
  const auto command = std::ranges::find(commands, *word, &Command::name);
  if (command == commands.end()) {
    std::string message = word->starts_with('-')
                              ? "the command must come before " + formats::in_quotes(*word)
                              : "there is no command " + formats::in_quotes(*word);
    for (const Command& each : commands)
      message += (&each == commands.data() ? "; the commands are " : ", ") + each.name;
    throw std::invalid_argument(message);
  }
  std::rotate(words.begin() + static_cast<std::ptrdiff_t>(at), word, word + 1);
  if (!command->subcommands.empty()) hoist_command(words, command->subcommands, at + 1);
}

/// Refuses a wrong --backend among words that another program will read.
void check_backend_option(const Words& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (word.starts_with("--backend=")) Common{word.substr(word.find('=') + 1)}.named_backend();
    if (word == "--backend" && at + 1 < words.size()) Common{words[at + 1]}.named_backend();
  }
}

int run(const Program& program, Words words) {
  const std::vector<Command>& commands = program.commands;
  hoist_command(words, commands);
  for (const Command& command : commands) {
    if (!command.take_over || words.empty() || words[0] != command.name) continue;
    check_backend_option(words);
    command.take_over({words.begin() + 1, words.end()});
  }

  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  Common common;
  const Command* chosen = nullptr;
  for (const Command& command : commands) add_command(app, command, common, chosen);
  app.footer(kExitCodes);

  try {
    app.parse(Words(words.rbegin(), words.rend()));  // CLI11 takes them last first.
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw std::invalid_argument(std::string(error.what()) + "; try --help");
  }
  if (chosen == nullptr) {
    std::cerr << app.help();
    return BadInput;
  }
  // A project's kernels that are linked to the simulator can run nowhere else.
  if (common.backend.value_or("auto") == "auto" && detail::sim_runtime_is_loaded())
    common.backend = "sim";
  // A wrong name is refused before any file is read, and by commands that compute nothing.
  common.named_backend();
  return chosen->run(common);
}

int exit_code_of(const Error& error) {
  const bool too_large = error.kind() == Error::Kind::OutOfMemory;
  return too_large || error.kind() == Error::Kind::InvalidInput ? BadInput : Unavailable;
}

}  // namespace

std::vector<Command> op_commands(const verify::OpList& ops) {
  return {verify_command(ops), run_command(ops), check_command(ops), mutate_command(ops),
          bench_command(ops)};
}

int run_program(const Program& program, int argc, const char* const* argv) {
  try {
    program_name() = program.name;
    const int code = run(program, {argv + std::min(argc, 1), argv + argc});
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return code;
  } catch (const Error& error) {
    note(error.what());
    return exit_code_of(error);
  } catch (const std::bad_alloc&) {
    note("the input needs more memory than this machine has");
  } catch (const std::exception& error) {
    note(error.what());
  }
  return BadInput;
}

}  // namespace myelin::cli
