#include "sim/report.hpp"

#include <algorithm>
#include <utility>

namespace myelin::sim {
namespace {

std::string to_string(const Dim3& place) {
  return "(" + std::to_string(place.x) + "," + std::to_string(place.y) + "," +
         std::to_string(place.z) + ")";
}

std::string to_string(const SourceLine& line) {
  return std::string(line.file) + ":" + std::to_string(line.line);
}

std::string to_string(const Place& place) {
  std::string text = "in " + place.kernel;
  if (place.site == nullptr) return text;
  const Site& site = *place.site;
  text += ", block " + to_string(place.block) + ", thread " + to_string(place.thread) + ", at ";
  text += site.lines.empty() ? "PTX line " + std::to_string(site.ptx_line)
                             : to_string(site.lines.front());
  text += " (" + site.mnemonic + ")";
  for (std::size_t i = 1; i < site.lines.size(); ++i) {
    text += "\n    inlined at " + to_string(site.lines[i]);
  }
  return text;
}

/// What two reports of one fault have in common.
std::string identity_of(const Report& report) {
  std::vector<std::string> places;
  bool has_site = false;
  for (const Place& place : report.places) {
    has_site = has_site || place.site != nullptr;
    places.push_back(place.site != nullptr ? std::to_string(place.site->id) : place.kernel);
  }
  std::ranges::sort(places);
  std::string identity(to_string(report.kind));
  for (const std::string& place : places) identity += "\n" + place;
  // With no instruction to blame, only the message tells two leaks apart.
  return has_site ? identity : identity + "\n" + report.message;
}

}  // namespace

std::string_view to_string(Report::Kind kind) {
  switch (kind) {
    case Report::Kind::OutOfBounds:
      return "out-of-bounds";
    case Report::Kind::Misaligned:
      return "misaligned";
    case Report::Kind::UseAfterFree:
      return "use-after-free";
    case Report::Kind::InvalidFree:
      return "invalid-free";
    case Report::Kind::Leak:
      return "leak";
    case Report::Kind::Uninitialised:
      return "uninitialised";
    case Report::Kind::SharedRace:
      return "shared-race";
    case Report::Kind::GlobalRace:
      return "global-race";
    case Report::Kind::StreamRace:
      return "stream-race";
    case Report::Kind::DivergentBarrier:
      return "divergent-barrier";
    case Report::Kind::WrongMask:
      return "wrong-mask";
    case Report::Kind::MissingAsyncWait:
      return "missing-async-wait";
    case Report::Kind::Deadlock:
      return "deadlock";
    case Report::Kind::InstructionLimit:
      return "instruction-limit";
    case Report::Kind::LaunchLimit:
      return "launch-limit";
    case Report::Kind::Assertion:
      return "assertion";
    case Report::Kind::Unsupported:
      break;
  }
  return "unsupported";
}

std::string to_string(const Report& report) {
  std::string text = std::string(to_string(report.kind)) + ": " + report.message;
  for (const Place& place : report.places) text += "\n  " + to_string(place);
  return text;
}

void Reports::add(Report report) {
  if (seen_.insert(identity_of(report)).second) pending_.push_back(std::move(report));
}

std::vector<Report> Reports::take() {
  seen_.clear();
  return std::exchange(pending_, {});
}

}  // namespace myelin::sim
