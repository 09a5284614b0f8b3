#include "cli/command.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "formats/error.hpp"
#include "formats/output_file.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"
#include "runtime/parts.hpp"

namespace myelin::cli {

using detail::concat;

Option output_option(std::string name, std::string help, std::optional<std::string>* path,
                     std::string value_name, bool required) {
  return {.name = std::move(name),
          .help = std::move(help),
          .target = path,
          .required = required,
          .value_name = std::move(value_name),
          .names_output = true};
}

std::optional<Backend> Common::named_backend() const {
  if (!backend || *backend == "auto") return std::nullopt;
  if (const std::optional<Backend> named = backend_named(*backend)) return named;
  throw std::invalid_argument("there is no backend " + formats::in_quotes(*backend) +
                              "; choose auto, cpu, cuda, sim or webgpu");
}

Context Common::open_context() const {
  const Context context(ContextOptions{.backend = named_backend()});
  const auto& adapter = context.capabilities().adapter;
  if (adapter && adapter->kind == webgpu::AdapterKind::Software)
    note(concat("computing on a software adapter: ", adapter->name));
  if (const auto& fallback = context.capabilities().fallback) {
    note(concat("computing on the CPU (", to_string(fallback->reason), "): ", fallback->detail));
  }
  return context;
}

std::string& program_name() {
  static std::string name = "myelin";
  return name;
}

void hand_over(const std::string& name, std::vector<std::string> arguments,
               const std::string& needs) {
  std::string program = detail::private_part(name);
  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  throw Error(
      Error::Kind::Unavailable, std::nullopt,
      concat("this build cannot run '", name, "' (", std::strerror(errno), "); it needs ", needs));
}

std::uint64_t parse_count(const std::string& option, const std::string& text, std::uint64_t least) {
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || value < least) {
    throw std::invalid_argument(concat(option, " takes a whole number from ", least,
                                       " to 2^64 - 1, not ", formats::in_quotes(text)));
  }
  return value;
}

void refuse_overwriting(const std::string& output, const std::string& input) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(output, ignored) &&
      std::filesystem::equivalent(output, input, ignored)) {
    throw formats::FormatError(output, "the output would replace an input; give it another name");
  }
}

void require_writable(const std::string& output) {
  // Without a commit, nothing is left behind. What exists may be a pipe, which must stay unopened.
  if (!std::filesystem::exists(output) || std::filesystem::is_directory(output))
    formats::OutputFile::write(output, {});
}

void refuse_lacking(const Context& context) {
  throw Error(Error::Kind::Unavailable, Reason::KernelSpecializationUnavailable,
              concat("the ", to_string(context.backend()), " backend has none of these ops"));
}

void note(const std::string& text) { std::cerr << "myelin: " << formats::printable(text) << '\n'; }

std::string shell_quoted(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("_-./=+:", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace myelin::cli
