// `myelin prove` hands over to this program, so that `myelin` itself starts without Z3.
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "proofs/registry.hpp"
#include "proofs/report.hpp"

namespace myelin::proofs {
namespace {

constexpr int kCheckFailed = 1;
constexpr int kBadUsage = 2;

constexpr const char* kUsage = R"(Usage: myelin prove [NAME|TOPIC|FAMILY...] [--emit DIR] [--json]

Proves facts about the shipped bit functions with Z3, and refutes a broken twin of each.

  --emit DIR      write each proof and each twin to DIR as SMT-LIB
  --json          print JSON in place of the table
  --backend NAME  has no effect: the proofs hold for every backend
  -h, --help      print this text
)";

struct Options {
  std::vector<std::string> names;
  std::optional<std::filesystem::path> emit_folder;
  bool json = false;
  bool help = false;
};

Options parse(std::span<char* const> words) {
  Options options;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word = words[i];
    const std::string flag = word.substr(0, word.find('='));
    const auto take_value = [&] {
      std::string value;
      if (flag != word) value = word.substr(flag.size() + 1);
      if (flag == word && i + 1 < words.size() && words[i + 1][0] != '-') value = words[++i];
      if (value.empty()) throw std::invalid_argument(flag + " needs a value");
      return value;
    };
    if (word == "--json") {
      options.json = true;
    } else if (word == "--help" || word == "-h") {
      options.help = true;
    } else if (flag == "--emit") {
      options.emit_folder = take_value();
      if (options.emit_folder == "-") throw std::invalid_argument("--emit needs a folder, not '-'");
    } else if (flag == "--backend") {
      take_value();
    } else if (word.starts_with('-')) {
      throw std::invalid_argument("unknown option '" + word + "'; try --help");
    } else {
      options.names.push_back(word);
    }
  }
  return options;
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw std::runtime_error(folder.string() + ": cannot make the folder: " + error.message());
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush))
    throw std::runtime_error("cannot write to standard output");
}

int run(const Options& options) {
  if (options.help) {
    print(kUsage);
    return 0;
  }
  const Proofs proofs = select_proofs(options.names);
  if (options.emit_folder) make_folder(*options.emit_folder);
  std::vector<Outcome> outcomes;
  for (const Proof& proof : proofs) {
    std::cerr << '[' << outcomes.size() + 1 << '/' << proofs.size() << "] " << proof.name << '\n';
    outcomes.push_back(prove(proof));
    if (options.emit_folder) emit(outcomes.back(), *options.emit_folder);
  }
  print(options.json ? as_json(outcomes) : as_table(outcomes));
  return std::ranges::all_of(outcomes, &Outcome::passed) ? 0 : kCheckFailed;
}

}  // namespace
}  // namespace myelin::proofs

int main(int argc, char** argv) {
  using namespace myelin::proofs;
  try {
    return run(parse({argv, static_cast<std::size_t>(argc)}));
  } catch (const z3::exception& error) {
    std::cerr << "myelin prove: Z3: " << error.msg() << '\n';
    return kCheckFailed;
  } catch (const std::exception& error) {
    std::cerr << "myelin prove: " << error.what() << '\n';
    return kBadUsage;
  }
}
