// Launching a kernel of wgsl/. Its file declares no buffer: the launch names its arrays, parameters
// and constants, and their declarations are generated. wgsl/README.md has the kernel's side.
#pragma once

#include <bit>
#include <concepts>

#include <myelin/sizes.hpp>

#include "backends/webgpu/queue.hpp"

namespace myelin::webgpu {

/// The threads of every workgroup.
inline constexpr std::size_t kThreads = 256;

struct Array {
  enum class Element { Word, Float, Half, SignedByte };
  enum class Use { Read, Write, Atomic };

  /// The kernel takes four elements at a time, and writes no single one.
  Array in_quads(bool wanted = true) const {
    Array array = *this;
    array.quads = wanted;
    return array;
  }

  const char* name;
  /// Null for an array that the call leaves out.
  const void* data;
  std::size_t bytes;
  Element element;
  Use use;
  bool quads = false;
};

template <class T>
Array array_of(const char* name, const T* data, std::size_t count, Array::Use use) {
  using Element = Array::Element;
  const Element element = std::same_as<T, float>           ? Element::Float
                          : std::same_as<T, std::uint16_t> ? Element::Half
                          : std::same_as<T, std::int8_t>   ? Element::SignedByte
                                                           : Element::Word;
  return {name, count == 0 ? nullptr : data, count * sizeof(T), element, use};
}

template <class T>
Array reads(const char* name, const T* data, std::size_t count) {
  return array_of(name, data, count, Array::Use::Read);
}

/// It may be read too. Halves share their words, so they are written by atomics.
template <class T>
Array writes(const char* name, T* data, std::size_t count) {
  return array_of(name, data, count,
                  sizeof(T) < kWordBytes ? Array::Use::Atomic : Array::Use::Write);
}

inline Array adds_to(const char* name, std::uint32_t* data, std::size_t count) {
  return array_of(name, data, count, Array::Use::Atomic);
}

struct Value {
  Value(const char* named, float number)
      : name(named), bits(std::bit_cast<std::uint32_t>(number)), is_float(true) {}
  template <class Whole>
    requires std::integral<Whole> || std::is_enum_v<Whole>
  Value(const char* named, Whole number) : name(named), bits(static_cast<std::uint32_t>(number)) {
    if (static_cast<std::uint64_t>(number) != bits)
      refuse_past_limit(name, " is ", static_cast<std::uint64_t>(number), ", but WGSL has 32 bits");
  }

  const char* name;
  std::uint32_t bits;
  bool is_float = false;
};

struct Launch {
  /// Its path in wgsl/, with no extension.
  const char* file;
  std::vector<Array> arrays;
  std::vector<Value> parameters = {};
  /// Each set of values makes a pipeline of its own.
  std::vector<Value> constants = {};
  /// Words that follow the parameters.
  std::span<const std::uint32_t> table = {};
  std::size_t groups = 0;
  /// The grid is the one that Job::plan left, of at most `groups`.
  bool is_planned = false;
};

/// The variant that takes no subgroups, a narrow grid, short rounds and loose bindings, so that
/// small cases reach what other adapters and large inputs do.
inline constexpr int kPlainVariant = 1;

/// One call of an op.
struct Job {
  void launch(const Launch& given) const;
  /// Has the device work out the grid for planned launches: a workgroup for each `per_group` of
  /// count[0] items, and from 1 to `most`.
  void plan(const std::uint32_t* count, std::size_t per_group, std::size_t most) const;

  Engine& engine;
  Batch& batch;
  std::byte* workspace = nullptr;
  bool is_plain = false;
};

/// Runs two small kernels, and waits for them.
void probe_traits(Engine& engine);

/// What the ops need of the device that they are an entry of.
Status run_job(detail::Device& device, const detail::Call& call,
               const std::function<void(const Job&)>& work);

template <class Op, void (*Function)(const Job&, const Op&)>
detail::OpEntry& add_op(detail::OpTable& table) {
  detail::OpEntry& entry = table[Op::kName];
  entry.run = [](detail::Device& device, const detail::Call& call, const void* op) {
    return run_job(device, call,
                   [op](const Job& job) { Function(job, *static_cast<const Op*>(op)); });
  };
  entry.variants = kPlainVariant;
  return entry;
}

inline bool always(const void* /*op*/, int /*variant*/) { return true; }

void add_ternary(detail::OpTable& table);
void add_similarity(detail::OpTable& table);
void add_routing(detail::OpTable& table);
void add_spiking(detail::OpTable& table);
void add_primitives(detail::OpTable& table);
void add_transformer(detail::OpTable& table);

}  // namespace myelin::webgpu
