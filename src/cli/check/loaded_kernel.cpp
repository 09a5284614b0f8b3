#include "cli/check/loaded_kernel.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include <myelin/oracle/compare.hpp>

#include "backends/select.hpp"
#include "cli/check/build.hpp"
#include "cli/check/harness_call.hpp"
#include "runtime/access.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using detail::concat;
using verify::Placement;
using verify::Values;
using Kind = Finding::Kind;

/// The skews depend on the sizes alone, so that an input keeps them while it is shrunk.
std::array<Placement, 3> placements_for(const Values& arguments, Backend backend) {
  std::uint64_t skew = 0;
  for (const auto& named : arguments.tensors)
    skew = oracle::Random(skew + named.second.size()).next();
  std::array<Placement, 3> placements{
      {{0xFF, 0, false}, {0x5A, skew | 1, false}, {0xFF, (skew + 1024) | 1, true}}};
  // On bare buffers the simulator names the line of a stray write, which a guard cannot.
  if (backend == Backend::Sim) std::ranges::reverse(placements);
  return placements;
}

}  // namespace

LoadedKernel::LoadedKernel(const std::filesystem::path& library, Backend backend,
                           const verify::Op& op, HeldTo held_to)
    : entry_(load(library, backend)), context_(backend), op_(op), held_to_(held_to) {}

LoadedKernel::Entry LoadedKernel::load(const std::filesystem::path& library, Backend backend) {
  // Never closed: a CUDA runtime cannot be unloaded safely.
  if (backend == Backend::Sim && dlopen(detail::sim_runtime_path().c_str(), RTLD_NOW) == nullptr) {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                concat("the simulator's runtime did not load: ", dlerror()));
  }
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  void* entry = handle != nullptr ? dlsym(handle, kCheckedEntry) : nullptr;
  if (entry == nullptr) throw std::runtime_error(concat("the kernel did not load: ", dlerror()));
  return reinterpret_cast<Entry>(entry);
}

Finding LoadedKernel::check(const Values& arguments, std::uint64_t seed) const {
  const Values expected = op_.oracle(arguments);
  const auto run_at = [&](Placement placement) {
    if (auto* simulator = detail::Access::device(context_).simulator()) {
      simulator->take_all_reports();  // A run that failed may have left some.
      simulator->reseed(seed);
    }
    return run(arguments, expected, placement);
  };
  Finding verdict;
  for (const Placement placement : placements_for(arguments, context_.backend())) {
    Finding finding = run_at(placement);
    if (finding.kind == Kind::Declined && placement.skew != 0) {
      verdict.kind = Kind::PassedAligned;
      finding = run_at({placement.poison, 0, placement.bare});
    }
    if (finding.kind != Kind::Passed) return finding;
  }
  const auto is_empty = [](const auto& named) { return named.second.size() == 0; };
  return std::ranges::all_of(expected.tensors, is_empty) ? Finding{Kind::PassedEmpty} : verdict;
}

bool LoadedKernel::device_is_lost() const {
  try {
    context_.create_stream().synchronize();
    return false;
  } catch (const Error&) {
    return true;
  }
}

Finding LoadedKernel::run(const Values& arguments, const Values& expected,
                          Placement placement) const {
  HarnessCall call(context_, placement, arguments, expected);
  verify::Harness::Outcome outcome;
  try {
    const char* error = entry_(call);
    // What the simulator has to report says more than an error code.
    call.synchronize();
    if (error != nullptr) return {Kind::Error, concat("a launch or CUDA call failed: ", error)};
    if (const auto& reason = call.declined()) return {Kind::Declined, *reason};
    outcome = call.finish();
  } catch (const Error& error) {
    return {Kind::Error, error.what()};
  } catch (const std::exception& error) {
    return {Kind::Crash, concat("myelin_kernel threw: ", error.what())};
  }
  if (outcome.damage) return {Kind::Damage, *outcome.damage};
  return judge(arguments, expected, outcome.outputs);
}

Finding LoadedKernel::judge(const Values& arguments, const Values& expected,
                            const Values& results) const {
  if (held_to_ == HeldTo::Bound) {
    const auto violation = op_.spec(arguments, results);
    if (!violation) return {};
    return {Kind::WrongResult,
            concat("outside the spec at index ", violation->index, ": ", violation->message)};
  }
  for (const auto& named : expected.tensors) {
    const auto mismatch = named.second.visit([&](auto values) {
      using Element = decltype(values)::value_type;
      return oracle::compare(values, results[named.first].values<Element>());
    });
    if (mismatch) return {Kind::WrongResult, named.first + ": " + oracle::describe(*mismatch)};
  }
  return {};
}

}  // namespace myelin::cli
