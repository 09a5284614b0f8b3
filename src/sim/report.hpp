// What the simulator finds, and where.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace myelin::sim {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  /// The place of item `linear` in an extent of this size.
  Dim3 place_of(std::uint64_t linear) const {
    return {static_cast<std::uint32_t>(linear % x), static_cast<std::uint32_t>(linear / x % y),
            static_cast<std::uint32_t>(linear / x / y)};
  }
};

struct SourceLine {
  /// Lives as long as the machine.
  std::string_view file;
  std::uint32_t line = 0;
};

/// An instruction of a loaded module. It lives as long as the machine.
struct Site {
  /// Dense, and unique in a machine.
  std::uint32_t id = 0;
  std::string mnemonic;
  /// Its own line first, then each call that it was inlined at. Empty without -lineinfo.
  std::vector<SourceLine> lines;
  std::uint32_t ptx_line = 0;
};

/// A thread at an instruction, or with a null site a whole launch or runtime call.
struct Place {
  /// A kernel's demangled name, or a runtime call's.
  std::string kernel;
  Dim3 block = {0, 0, 0};
  Dim3 thread = {0, 0, 0};
  const Site* site = nullptr;
};

struct Report {
  enum class Kind {
    OutOfBounds,
    Misaligned,
    UseAfterFree,
    InvalidFree,
    Leak,
    Uninitialised,
    SharedRace,
    GlobalRace,
    StreamRace,
    DivergentBarrier,
    WrongMask,
    MissingAsyncWait,
    Deadlock,
    InstructionLimit,
    LaunchLimit,
    Assertion,
    Unsupported,
  };
  Kind kind = Kind::Unsupported;
  std::string message;
  /// For a race, the later access and then the earlier one.
  std::vector<Place> places = {};
};

/// Such as "out-of-bounds".
std::string_view to_string(Report::Kind kind);
/// The kind and the message, then a line for each place with its kernel, thread and source line.
std::string to_string(const Report& report);

class Reports {
 public:
  /// Keeps the first report of each kind at each set of sites, since one fault hits many threads.
  void add(Report report);
  /// Those added since the last call. A fault that happens again is then reported again.
  std::vector<Report> take();
  bool empty() const { return pending_.empty(); }

 private:
  std::vector<Report> pending_;
  std::set<std::string> seen_;
};

}  // namespace myelin::sim
