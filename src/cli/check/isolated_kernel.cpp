#include "cli/check/isolated_kernel.hpp"

#include <fcntl.h>

#include <memory>
#include <sstream>

#include <myelin/verify/check.hpp>

#include "cli/verify.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

/// An answer is the kind of its finding, one of these for the device, and the text.
constexpr char kSound = '+';
constexpr char kLost = '-';

void drop_output() {
  const formats::Descriptor nowhere(open("/dev/null", O_WRONLY));
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere.number(), output);
}

std::string describe_backend(const Common& common) {
  // The simulator is the last resort, so that a build without it says why nothing can be checked.
  const Context context = open_checked_backend(common, Backend::Sim);
  const Capabilities& found = context.capabilities();
  const ComputeCapability capability =
      found.facts.value_or(Facts{}).compute_capability.value_or(kComputeCapabilityFloor);
  return detail::concat(to_string(found.backend), ' ', 10 * capability.major + capability.minor,
                        ' ', found.device_name);
}

}  // namespace

KernelTarget probe_target(const Common& common) {
  Worker prober([&](const std::string& /*request*/) { return describe_backend(common); });
  const std::optional<std::string> answer = prober.ask("");
  if (!answer) {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                "the search for a GPU " + prober.how_it_ended());
  }
  std::istringstream fields(*answer);
  std::string backend;
  KernelTarget target;
  std::getline(fields >> backend >> target.architecture >> std::ws, target.device_name);
  target.backend = backend == to_string(Backend::Cuda) ? Backend::Cuda : Backend::Sim;
  return target;
}

Worker& IsolatedKernel::worker() {
  if (worker_) return *worker_;
  ++starts_;
  // Only the child's copy is ever filled.
  std::unique_ptr<LoadedKernel> kernel;
  return worker_.emplace([&](const std::string& request) {
    if (!kernel) {
      if (quiet_) drop_output();
      kernel = std::make_unique<LoadedKernel>(library_, backend_, op_, held_to_);
    }
    const verify::Replay input = verify::parse_replay(request);
    const Finding finding = kernel->check(input.arguments, input.seed);
    const bool lost = finding.is_fault() && kernel->device_is_lost();
    return std::string{static_cast<char>(finding.kind), lost ? kLost : kSound} + finding.text;
  });
}

Finding IsolatedKernel::check(const verify::Values& arguments, std::uint64_t seed) {
  const std::optional<std::string> answer =
      worker().ask(verify::encode_replay({.op = op_.name, .arguments = arguments, .seed = seed}));
  const Finding finding =
      answer ? Finding{static_cast<Finding::Kind>(answer->front()), answer->substr(2)}
             : Finding{Finding::Kind::Crash, "the kernel's host code " + worker().how_it_ended()};
  if (!answer || (*answer)[1] == kLost) worker_.reset();
  return finding;
}

void IsolatedKernel::set_quiet(bool quiet) {
  if (std::exchange(quiet_, quiet) != quiet) worker_.reset();
}

}  // namespace myelin::cli
