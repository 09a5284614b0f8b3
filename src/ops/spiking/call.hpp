// A call of the spiking family. Each op is written once, for device views and host spans alike:
// binding an array gives its device pointer, and a host span is copied there and back.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <myelin/spiking.hpp>

#include "ops/call.hpp"
#include "runtime/ops/spiking.hpp"

namespace myelin {

struct SynapsesAccess {
  static const detail::Device* owner(const Synapses& synapses) {
    return synapses.parts_.weights.owner;
  }
  static ops::Synapses on_device(const Synapses& synapses);
};

namespace detail {

/// Neurons, inputs and the sizes of an image are counted in 31 bits.
inline constexpr std::size_t kMostSpikingIndex = 0x7FFFFFFF;

void require_index(const char* op, const char* name, std::size_t count);

class SpikingCall {
 public:
  SpikingCall(const char* op, Stream& stream) : op_(op), call_(op, stream) {}
  SpikingCall(const char* op, const Context& context)
      : op_(op), own_stream_(context.create_stream()), call_(op, *own_stream_) {}

  const char* op() const { return op_; }
  /// The rows of a run, after a check that no array of it is too large.
  std::size_t rows(const RunShape& shape) const;

  /// An array that the op reads, and changes in place unless T is const. Null if none is needed.
  template <class T>
  T* bind(const char* name, View<T> view, std::size_t needed) {
    arguments_.push_back(argument(name, view, needed));
    return needed == 0 ? nullptr : view.data();
  }
  template <class T>
  T* bind(const char* name, std::span<T> values, std::size_t needed) {
    return static_cast<T*>(mirror(argument(name, View<T>(values.data(), values.size()), needed)));
  }

  /// One that it only writes. A vector gets its size here.
  template <class T>
  T* output(const char* name, View<T> view, std::size_t needed) {
    return bind(name, view, needed);
  }
  template <class T>
  T* output(const char* name, std::span<T> values, std::size_t needed) {
    return static_cast<T*>(
        mirror(argument(name, View<T>(values.data(), values.size()), needed), false));
  }
  template <class T>
  T* output(const char* /*name*/, std::vector<T>* result, std::size_t needed) {
    auto* const memory = static_cast<T*>(allocate(needed * sizeof(T)));
    read_backs_.emplace_back([=, this] {
      result->resize(needed);
      own_stream_->download(View<T>(memory, needed), *result);
    });
    return memory;
  }

  /// Null for an empty array.
  template <class Array>
  auto optional(const char* name, Array array, std::size_t needed) {
    return bind(name, array, array.empty() ? 0 : needed);
  }

  template <template <class> class Array>
  ops::Signal signal(const BasicSignal<Array>& input, std::size_t rows, std::size_t width) {
    const std::size_t count = element_count(op_, "input", rows, width);
    const int forms = !input.spikes.empty() + !input.counts.empty() + !input.values.empty();
    if (forms > 1 || (forms == 0 && count != 0)) {
      refuse(op_, ": input must have one of spikes, counts and values, but has ", forms);
    }
    return {optional("input.spikes", input.spikes, rows * spike_words(width)),
            optional("input.counts", input.counts, count),
            optional("input.values", input.values, count)};
  }

  template <template <class> class Array>
  ops::PerNeuron per_neuron(const char* name, const BasicPerNeuron<Array>& parameter,
                            std::size_t neurons) {
    return {bind(name, parameter.each, parameter.is_array() ? neurons : 0), parameter.all};
  }

  ops::Synapses synapses(const Synapses& synapses) const;

  /// Checks all that was bound, and runs the op if there is work. On host spans it waits.
  template <class Op>
  void finish(bool has_work, const Op& op, std::size_t workspace_bytes = 0) {
    call_.check_all(arguments_);
    if (!has_work) return;
    call_.run(op, workspace_bytes);
    read_back();
  }

 private:
  void* allocate(std::size_t bytes);
  void* mirror(const Argument& host, bool is_read = true);
  void read_back();

  const char* op_;
  std::vector<Argument> arguments_;
  std::vector<Allocation> mirrors_;
  std::vector<std::function<void()>> read_backs_;
  // After the mirrors, so that its work ends before they go.
  std::optional<Stream> own_stream_;
  StreamCall call_;
};

}  // namespace detail
}  // namespace myelin
