#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/verify/values.hpp>

namespace myelin::verify {

/// How a harness lays buffers out.
struct Placement {
  /// Fills outputs, scratch and the guards on both sides of every buffer.
  std::uint8_t poison = 0xFF;
  /// 0 aligns every buffer. Any other value moves each by its own few elements.
  std::uint64_t skew = 0;
  /// No guards and no poison: each buffer ends with its allocation, and outputs start unwritten.
  /// The simulator and compute-sanitizer then see the stray reads that guards would make legal.
  bool bare = false;
};

/// The device memory of one call under test.
class Harness {
 public:
  /// Decides how often `queue` runs, and may measure it.
  using Runner = std::function<void(Stream& stream, const std::function<void()>& queue)>;

  Harness(const Context& context, Placement placement, Runner runner = {});
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  ~Harness();

  const Context& context() const { return context_; }
  Backend backend() const { return context_.backend(); }
  Stream& stream() { return stream_; }

  /// A fenced copy that must come back unchanged.
  template <class T>
  View<const T> input(const std::string& name, const Tensor& tensor) {
    const std::size_t count = tensor.values<T>().size();
    return View<const T>(static_cast<const T*>(place(name, Role::Input, tensor)), count);
  }

  /// Poisoned, fenced memory that becomes the result of this name.
  template <class T>
  View<T> output(const std::string& name, const Shape& shape) {
    return output<T>(name, shape, 0);
  }
  /// The same, followed by `spare` elements that the call is offered but must leave alone.
  template <class T>
  View<T> output(const std::string& name, const Shape& shape, std::size_t spare) {
    const Tensor blank = Tensor::zeros(Tensor({0}, std::vector<T>()).dtype(), shape);
    void* const memory = place(name, Role::Output, blank, spare * sizeof(T));
    return View<T>(static_cast<T*>(memory), blank.size() + spare);
  }

  /// A fenced copy that the call changes in place, and that becomes the result of this name.
  template <class T>
  View<T> state(const std::string& name, const Tensor& tensor) {
    const std::size_t count = tensor.values<T>().size();
    return View<T>(static_cast<T*>(place(name, Role::State, tensor)), count);
  }

  /// Has finish() pass the results through this, where they lie in another form than the oracle's.
  void rearrange(std::function<void(Values& results)> step) { rearrange_ = std::move(step); }

  /// Lends the stream exactly this much poisoned, fenced scratch.
  void workspace(std::size_t bytes);

  /// Runs the call under test: once in a check, and many times in a benchmark. So `queue` only
  /// queues work on stream(), and neither allocates nor waits.
  void call(const std::function<void()>& queue);

  struct Outcome {
    Values outputs;
    /// A guard that was overwritten or an input that was changed.
    std::optional<std::string> damage;
  };

  /// Waits for the work, and reads everything back.
  Outcome finish();

 private:
  enum class Role { Input, State, Output, Scratch };
  struct Slot;

  void* place(const std::string& name, Role role, const Tensor& tensor,
              std::size_t spare_bytes = 0);

  Context context_;
  Placement placement_;
  Runner runner_;
  std::function<void(Values&)> rearrange_;
  std::vector<Slot> slots_;
  // Last, so that its work ends before the slots' memory goes.
  Stream stream_;
};

}  // namespace myelin::verify
