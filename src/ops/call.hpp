// What every public call does: check its arguments once, then hand over to the backend.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "runtime/access.hpp"
#include "runtime/errors.hpp"
#include "runtime/trace.hpp"

namespace myelin::detail {

/// The largest array that a call takes, in bytes. Sums and padding of such sizes cannot overflow.
inline constexpr std::size_t kLargestArrayBytes = std::size_t{1} << 56;

/// rows * columns, refused if it passes kLargestArrayBytes as elements of 4 bytes.
std::size_t element_count(const char* op, const char* name, std::size_t rows, std::size_t columns);

/// The part of an argument that a call reads or writes.
struct Argument {
  const char* name;
  const void* data;
  std::size_t size;
  std::size_t needed;
  std::size_t element_bytes;
  const Device* owner;
  bool written;
};

template <class T>
Argument argument(const char* name, View<T> view, std::size_t needed) {
  return {name,      view.data(),         view.size(),        needed,
          sizeof(T), Access::owner(view), !std::is_const_v<T>};
}

void require_size(const char* op, const char* name, std::size_t size, std::size_t needed);

/// One call on a stream, with its NVTX range.
class StreamCall {
 public:
  StreamCall(const char* op, Stream& stream) : range_(op), op_(op), state_(Access::state(stream)) {}

  /// Refuses arguments that are short, null, misaligned or another context's, and outputs that
  /// overlap another argument or a lent workspace.
  void check_all(std::span<const Argument> arguments) const;
  void check(std::initializer_list<Argument> arguments) const { check_all(arguments); }

  template <class Op>
  void run(const Op& op, std::size_t workspace_bytes = 0) const {
    state_.noted ? note(Op::kName, std::make_shared<const Op>(op), workspace_bytes)
                 : run(Op::kName, &op, workspace_bytes);
  }

  bool is_capturing() const { return state_.is_capturing(); }
  const std::shared_ptr<Device>& device() const { return state_.device; }

 private:
  const OpEntry& entry_named(std::string_view entry_name) const;
  void run(std::string_view entry_name, const void* op, std::size_t workspace_bytes) const;
  void note(std::string_view entry_name, std::shared_ptr<const void> op,
            std::size_t workspace_bytes) const;

  TraceRange range_;
  const char* op_;
  StreamState& state_;
};

/// One call on host spans: a private stream, and device copies that live until it is done.
class HostCall {
 public:
  HostCall(const char* op, const Context& context)
      : range_(op), op_(op), context_(context), stream_(context.create_stream()) {}

  Stream& stream() { return stream_; }

  template <class T>
  Buffer<T> input(const char* name, std::span<const T> values, std::size_t needed) {
    require_size(op_, name, values.size(), needed);
    Buffer<T> buffer = context_.allocate<T>(needed);
    stream_.upload(values.first(needed), buffer.view());
    return buffer;
  }

  template <class T>
  std::vector<T> result(const Buffer<T>& buffer) {
    std::vector<T> values(buffer.size());
    stream_.download(buffer.view(), values);
    stream_.synchronize();
    return values;
  }

 private:
  TraceRange range_;
  const char* op_;
  const Context& context_;
  Stream stream_;
};

}  // namespace myelin::detail
