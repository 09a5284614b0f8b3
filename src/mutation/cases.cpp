#include "mutation/cases.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/error.hpp"
#include "formats/source.hpp"
#include "mutation/mutants.hpp"
#include "verify/runs.hpp"

namespace myelin::mutation {
namespace {

namespace fs = std::filesystem;
using verify::Op;
using verify::Values;
using verify::Workload;

constexpr std::uint64_t kUsualInputs = 5;
constexpr double kUsualTolerance = 1e-4;

Case case_of(const Op& op, Case::Kind kind, std::string name, std::uint64_t seed, Values given) {
  Values arguments = op.complete(std::move(given));
  Values expected = op.oracle(arguments);
  return {&op, kind, std::move(name), seed, std::move(arguments), std::move(expected)};
}

bool is_counted(const Workload& workload) { return workload.use == Workload::Use::Counted; }

template <class T>
bool is_near(T wanted, T got) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(wanted)) return std::isnan(wanted) ? std::isnan(got) : got == wanted;
    return std::abs(double{got} - wanted) <= kUsualTolerance * (1 + std::abs(double{wanted}));
  } else {
    return got == wanted;
  }
}

}  // namespace

void add_case(Hash& hash, const Case& input) {
  hash.add(input.name).add(verify::describe(input.arguments));
  for (const auto& named : input.arguments.tensors)
    hash.add(formats::as_text(named.second.bytes()));
}

std::vector<Fixture> read_fixtures(const std::vector<fs::path>& folders) {
  std::set<fs::path> paths;
  for (const fs::path& folder : folders) {
    if (std::error_code ignored; !fs::is_directory(folder, ignored)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(fs::canonical(folder))) {
      if (entry.path().string().ends_with(".replay.json")) paths.insert(entry.path());
    }
  }
  std::vector<Fixture> fixtures;
  for (const fs::path& path : paths) {
    try {
      fixtures.push_back({name_in_project(path), verify::parse_replay(read_text(path))});
    } catch (const std::invalid_argument& error) {
      throw formats::FormatError(path.string(), error.what());
    }
  }
  return fixtures;
}

std::vector<Case> gate_cases(const Op& op, std::size_t drawn,
                             const std::vector<Fixture>& fixtures) {
  std::vector<Case> cases;
  for (const auto& [name, replay] : fixtures) {
    if (replay.op != op.name) continue;
    try {
      cases.push_back(case_of(op, Case::Kind::Pinned, name, replay.seed, replay.arguments));
    } catch (const std::invalid_argument& error) {
      throw formats::FormatError(name, error.what());
    }
  }
  for (std::size_t i = 0; i < drawn; ++i) {
    const std::uint64_t seed = verify::kDefaultSeed + i * verify::kSeedStride;
    verify::Choices choices(seed);
    cases.push_back(
        case_of(op, Case::Kind::Drawn, concat(op.name, " seed ", seed), seed, op.draw(choices)));
  }
  for (const Workload& workload : op.workloads) {
    if (!is_counted(workload)) continue;
    cases.push_back(case_of(op, Case::Kind::Counted, concat(op.name, ' ', workload.name),
                            verify::kDefaultSeed, workload.make(verify::kDefaultSeed)));
  }
  return cases;
}

std::vector<Case> usual_cases(const Op& op) {
  const auto workload = std::ranges::find_if(op.workloads, is_counted);
  if (workload == op.workloads.end()) {
    throw std::invalid_argument(
        concat(op.name, " has no counted workload, from which the usual test takes its shape"));
  }
  std::vector<Case> cases;
  cases.reserve(kUsualInputs);
  for (std::uint64_t i = 0; i < kUsualInputs; ++i) {
    cases.push_back(case_of(
        op, Case::Kind::Usual, concat(op.name, ' ', workload->name, " input ", i + 1),
        verify::kDefaultSeed, workload->make(verify::kDefaultSeed + i * verify::kSeedStride)));
  }
  return cases;
}

std::optional<std::string> beyond_tolerance(const Values& expected, const Values& actual) {
  for (const auto& named : expected.tensors) {
    const auto found = named.second.visit([&]<class T>(std::span<const T> wanted) {
      const std::vector<T>& got = actual[named.first].values<T>();
      return std::ranges::mismatch(wanted, got, is_near<T>).in1 - wanted.begin();
    });
    if (static_cast<std::size_t>(found) != named.second.size())
      return concat(named.first, ": beyond the tolerance at index ", found);
  }
  return std::nullopt;
}

}  // namespace myelin::mutation
