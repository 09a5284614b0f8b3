// sim_compare FIXTURE [RAW] runs the probes on the simulator, and fails where a card differed.
// sim_compare --covers MODULE FIXTURE fails if the PTX in a binary has a form with no record.
#include <array>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include "probes.hpp"
#include "sim/machine/machine.hpp"
#include "sim/ptx/syntax.hpp"

namespace myelin::sim::hardware {
namespace {

using ByProbe = std::map<std::string, std::string>;

std::stringstream contents_of(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::stringstream text;
  text << file.rdbuf();
  return text;
}

ByProbe read_fixture(const std::string& path) {
  std::stringstream file = contents_of(path);
  std::array<std::string, 3> head;
  for (std::string& line : head) std::getline(file, line);
  if (head[0] != kFixtureHeader) throw std::runtime_error(path + " is not from this sim_record");
  std::cout << head[1] << ", " << head[2] << '\n';
  ByProbe digests;
  for (std::string name, digest; file >> name >> digest;) digests[name] = digest;
  return digests;
}

ByProbe read_raw(const std::string& path) {
  std::stringstream file = contents_of(path);
  ByProbe results;
  std::string name;
  for (std::streamsize size = 0; file >> name >> size;) {
    std::string& bytes = results[name];
    bytes.resize(static_cast<std::size_t>(size));
    if (!file.ignore().read(bytes.data(), size)) throw std::runtime_error(path + " is cut short");
  }
  return results;
}

std::string simulate(const Probe& probe) {
  Reports reports;
  Machine machine(Config{}, reports);
  Kernel* kernel = machine.find_kernel(machine.load(module_of({&probe, 1})), kernel_name(probe));
  const auto on_device = [&](const Words& words) {
    void* address = machine.allocate(8 * words.size());
    machine.copy({"copy"}, address, words.data(), 8 * words.size());
    return address;
  };
  Words results(kSets * probe.outputs.size());
  const Parameters parameters{on_device(operands_of(probe)), on_device(results)};
  const Outcome outcome = machine.launch(*kernel, {{kBlocks}, {kThreads}},
                                         std::as_bytes(std::span(&parameters, 1)), {probe.name});
  machine.copy({"copy"}, results.data(), parameters.out, 8 * results.size());
  if (!reports.empty()) throw std::runtime_error(probe.name + ": " + to_string(reports.take()[0]));
  if (outcome != Outcome::Ok) throw std::runtime_error(probe.name + " did not run to its end");
  return canonical_bytes(probe, results);
}

void print_results(const char* who, const Probe& probe, std::string_view bytes) {
  std::cout << who;
  for (const Value type : probe.outputs) {
    std::uint64_t word = 0;
    for (unsigned at = type.bytes(); at-- > 0;)
      word = word << 8 | static_cast<unsigned char>(bytes[at]);
    bytes.remove_prefix(type.bytes());
    std::cout << ' ' << word;
  }
}

void explain(const Probe& probe, std::string_view card, std::string_view simulated) {
  if (card.size() != simulated.size()) return;
  const Words operands = operands_of(probe);
  const std::size_t width = card.size() / kSets;
  const std::size_t inputs = probe.inputs.size();
  unsigned differing = 0;
  for (std::size_t set = 0; set < kSets; ++set) {
    const std::size_t at = set * width;
    if (card.substr(at, width) == simulated.substr(at, width) || ++differing > 6) continue;
    std::cout << "  set " << set << ':' << std::hex;
    for (std::size_t i = 0; i < inputs; ++i) std::cout << ' ' << operands[set * inputs + i];
    print_results(", card", probe, card.substr(at));
    print_results(", simulator", probe, simulated.substr(at));
    std::cout << std::dec << '\n';
  }
  std::cout << "  " << differing << " of " << kSets << " sets differ\n";
}

int compare(ByProbe digests, ByProbe raw) {
  const std::vector<Probe> probes = all_probes();
  std::size_t agreed = 0;
  for (const Probe& probe : probes) {
    const std::string results = simulate(probe);
    const auto recorded = digests.extract(probe.name);
    if (!recorded) {
      std::cout << probe.name << ": not in the fixture\n";
    } else if (recorded.mapped() != digest_of(results)) {
      std::cout << probe.name << ": differs from the card\n";
      explain(probe, raw[probe.name], results);
    } else {
      ++agreed;
    }
  }
  for (const auto& [name, digest] : digests) std::cout << name << ": no longer has a probe\n";
  std::cout << agreed << " of " << probes.size() << " probes agree\n";
  return agreed == probes.size() && digests.empty() ? 0 : 1;
}

/// The PTX in a binary is plain text, which starts with .version and ends with a zero byte.
std::set<std::string> mnemonics_in(const std::string& binary) {
  std::set<std::string> mnemonics;
  const std::string_view start = "\n.version ";
  for (auto at = binary.find(start); at != std::string::npos; at = binary.find(start, at + 1)) {
    for (const ptx::Function& function : ptx::parse(&binary[at]).functions) {
      for (const ptx::Instruction& one : function.body) mnemonics.insert(one.mnemonic);
    }
  }
  return mnemonics;
}

/// An access means the same in whichever order its qualifiers come, and nvcc and CUB differ in it.
std::string form_of(const std::string& mnemonic) {
  std::istringstream text(mnemonic);
  std::string form;
  std::getline(text, form, '.');
  if (form != "ld" && form != "st" && form != "atom" && form != "red") return mnemonic;
  std::multiset<std::string> qualifiers;
  for (std::string word; std::getline(text, word, '.');) qualifiers.insert(word);
  for (const std::string& word : qualifiers) form.append(".").append(word);
  return form;
}

/// A probe vouches only for the form that it is named after.
int check_coverage(const std::string& module_path, const ByProbe& digests) {
  const std::set<std::string> used = mnemonics_in(contents_of(module_path).str());
  if (used.empty()) throw std::runtime_error(module_path + " has no uncompressed PTX");
  std::set<std::string> recorded;
  for (const auto& [name, digest] : digests) recorded.insert(form_of(name));
  std::size_t covered = 0;
  for (const std::string& mnemonic : used) {
    if (recorded.contains(form_of(mnemonic))) {
      ++covered;
    } else {
      std::cout << mnemonic << " has no result from a card: add a probe, and run sim_record\n";
    }
  }
  std::cout << covered << " of " << used.size() << " forms have results from a card\n";
  return covered == used.size() ? 0 : 1;
}

}  // namespace
}  // namespace myelin::sim::hardware

int main(int argc, char** argv) try {
  using namespace myelin::sim::hardware;
  if (argc == 4 && std::string_view(argv[1]) == "--covers") {
    return check_coverage(argv[2], read_fixture(argv[3]));
  }
  if (argc != 2 && argc != 3) {
    throw std::runtime_error("usage: sim_compare FIXTURE [RAW], or --covers MODULE FIXTURE");
  }
  return compare(read_fixture(argv[1]), argc == 3 ? read_raw(argv[2]) : ByProbe());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
