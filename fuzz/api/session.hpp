// The objects that a sequence of calls has made, beside a model of what their memory must hold.
#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/verify/choices.hpp>

#include "../harness.hpp"

namespace myelin::fuzz {

/// Memory and streams belong together if they point to the same one of these.
using Home = std::shared_ptr<const Context>;

struct Block {
  Home home;
  std::variant<Buffer<std::byte>, Buffer<std::uint8_t>, Buffer<std::int8_t>, Buffer<std::int32_t>,
               Buffer<std::uint16_t>, Buffer<std::uint32_t>, Buffer<std::uint64_t>, Buffer<float>>
      buffer;
  std::vector<std::byte> model;

  View<std::byte> bytes();
};

/// A run of bytes in a block, or in none.
struct Region {
  std::shared_ptr<Block> block;
  std::size_t offset = 0;
  std::size_t bytes = 0;

  bool overlaps(const Region& other) const;
  std::byte* model() const { return block->model.data() + offset; }
};

struct Queue {
  Home home;
  Region lent;
  Stream stream;
  bool moved_from = false;
};

/// A view, and what the model knows of it.
template <class T>
struct Placed {
  View<T> view;
  Region region;
  /// Why any call that needs an element of it must be refused, or null.
  const char* flaw = nullptr;
};

class Session {
 public:
  Session(std::string_view input, const std::vector<Context>& contexts);

  bool has_input_left() const { return choices.record().size() < input_bytes_; }
  template <class Item>
  Item& any_of(std::vector<Item>& items) {
    return items[choices.below(items.size())];
  }
  /// Mostly small, and near a multiple of `tile`. Now and then more than any device could hold.
  std::size_t size(std::size_t tile, std::size_t most);
  std::size_t huge_size();

  /// A queue to use next. Work on the last one is waited for only if this is another.
  std::shared_ptr<Queue> next_queue();
  /// Waits for all work, and compares each block with its model.
  void settle();

  /// A view for `count` elements in `home`. Mostly it is in a new block and fits. Otherwise it is
  /// short or null, or anywhere in an old block, which may be a workspace, or another context's.
  template <class T>
  Placed<T> place(const Home& home, std::size_t count);

  verify::Choices choices;
  std::vector<Home> homes;
  std::vector<std::shared_ptr<Block>> blocks;
  std::vector<std::shared_ptr<Queue>> queues;
  /// A line for each step, to print with a finding.
  std::vector<std::string> log;

 private:
  template <class T>
  std::shared_ptr<Block> new_block(const Home& home, std::size_t count);

  std::size_t input_bytes_;
  std::shared_ptr<Queue> busy_;
};

/// No array of the harness has more elements, and no size lies between this and 2^40.
inline constexpr std::size_t kMostElements = 1 << 16;

/// a * b, or the largest size if that overflows.
std::size_t times(std::size_t a, std::size_t b);

}  // namespace myelin::fuzz
