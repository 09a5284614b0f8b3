// Dispatches of your own WGSL whose sizes Z3 has proved, for every number of items in a range.
// Link myelin::proven. docs/wgsl.md says what is read from the shader, and what you declare.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <myelin/webgpu.hpp>

namespace myelin::webgpu {

/// An integer of any size that depends on the number of items, and perhaps on the invocation.
class Term {
 public:
  Term(std::int64_t constant);
  static Term items();
  /// global_invocation_id.x
  static Term invocation();

  friend Term operator+(const Term& a, const Term& b);
  friend Term operator-(const Term& a, const Term& b);
  friend Term operator*(const Term& a, const Term& b);
  /// These round down, and up.
  friend Term operator/(const Term& a, std::uint32_t divisor);
  friend Term ceil_div(const Term& a, std::uint32_t divisor);

  struct Node;
  const Node& node() const { return *node_; }

 private:
  explicit Term(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

/// How a kernel uses an array. Of one of a fixed length, only the indices count: the shader has the
/// length, and the buffer is bound as it is given.
struct ArrayUse {
  /// The elements that are bound.
  Term length = Term::items();
  /// The least and the greatest index that a working invocation touches.
  Term lowest = Term::invocation();
  Term highest = Term::invocation();
  /// Where the binding starts in the buffer that dispatch_verified is given.
  Term start_byte = 0;
};

/// A kernel with an invocation for each item, and what the caller declares of it.
struct Launch {
  Kernel kernel;
  /// The numbers of items that the proof covers.
  std::uint32_t fewest_items = 1;
  std::uint32_t most_items = 0;
  std::uint32_t multiple_of = 1;
  Term workgroups;
  /// Whether an invocation past the last item returns before it touches an array.
  bool guarded = false;
  /// By name, one for each slot that is an array, or ends in one of no fixed length.
  std::map<std::string, ArrayUse> arrays;
};

struct Proof;

/// A value of which every obligation was proved. Only `prove` makes one.
template <class T>
class Proven {
 public:
  // Moving copies, so that what was proved stays whole.
  Proven(const Proven&) = default;
  Proven& operator=(const Proven&) = default;
  ~Proven() = default;

  const T& value() const { return value_; }

 private:
  friend Proof prove(const Launch& launch);

  explicit Proven(T value) : value_(std::move(value)) {}

  T value_;
};

struct Obligation {
  enum class Outcome { Proved, Refuted, Undecided };

  /// Such as "x is large enough".
  std::string name;
  /// A whole SMT-LIB script, which is unsatisfiable if the obligation holds.
  std::string smtlib;
  Outcome outcome = Outcome::Undecided;
  /// The counter-example, if it is refuted.
  std::uint64_t items = 0;
  std::uint64_t invocation = 0;
};

struct Proof {
  std::vector<Obligation> obligations;
  /// Present if all are proved.
  std::optional<Proven<Launch>> proven;

  /// A line for each obligation.
  std::string report() const;
};

/// Z3 gets ten seconds for each obligation. Throws an Error of kind InvalidInput for a launch that
/// does not fit its kernel, or whose range has no number of items.
Proof prove(const Launch& launch);

/// Works out the grid and the bindings for so many items. Refuses a number that the proof does not
/// cover, and a buffer that is too short for its binding.
void dispatch_verified(Stream& stream, const Proven<Launch>& launch, std::uint32_t items,
                       const std::vector<Binding>& buffers);
void dispatch_verified(const Proven<Launch>& launch, std::uint32_t items,
                       const std::vector<Binding>& buffers);

}  // namespace myelin::webgpu
