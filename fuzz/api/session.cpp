#include "session.hpp"

#include <algorithm>
#include <limits>

namespace myelin::fuzz {
namespace {

constexpr std::size_t kLargest = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kMostBlocks = 12;

enum class Way { Fitting, Short, Null, Old, Lent };

std::vector<std::uint64_t> script_of(std::string_view input) {
  std::vector<std::uint64_t> script;
  script.reserve(input.size());
  for (const char c : input) script.push_back(static_cast<unsigned char>(c));
  return script;
}

}  // namespace

std::size_t times(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kLargest : product;
}

View<std::byte> Block::bytes() {
  void* data = std::visit([](auto& typed) -> void* { return typed.data(); }, buffer);
  return View<std::byte>(static_cast<std::byte*>(data), model.size());
}

bool Region::overlaps(const Region& other) const {
  return block != nullptr && block == other.block && bytes != 0 && other.bytes != 0 &&
         offset < other.offset + other.bytes && other.offset < offset + bytes;
}

Session::Session(std::string_view input, const std::vector<Context>& contexts)
    : choices(script_of(input)), input_bytes_(input.size()) {
  for (const Context& context : contexts) {
    homes.push_back(std::make_shared<const Context>(context));
    queues.push_back(std::make_shared<Queue>(Queue{homes.back(), {}, context.create_stream()}));
  }
}

std::size_t Session::huge_size() {
  constexpr std::size_t kOne = 1;
  return choices.pick(
      {kOne << 40, kOne << 54, (kOne << 54) + 1, kOne << 62, kOne << 63, kLargest - 255, kLargest});
}

std::size_t Session::size(std::size_t tile, std::size_t most) {
  return choices.one_in(32) ? huge_size() : choices.size({tile}, most);
}

std::shared_ptr<Queue> Session::next_queue() {
  // Stale state takes several calls on one stream to show.
  std::shared_ptr<Queue> queue = busy_ && !choices.one_in(8) ? busy_ : any_of(queues);
  if (queue != busy_) settle();
  return busy_ = queue;
}

void Session::settle() {
  if (busy_ && !busy_->moved_from) busy_->stream.synchronize();
  for (const auto& block : blocks) {
    const std::vector<std::byte> held = block->home->download(block->bytes());
    require(held.empty() || std::memcmp(held.data(), block->model.data(), held.size()) == 0,
            "memory holds the oracle's results, and is otherwise as it was");
  }
  // A block that is let go here lives on while a stream has it as its workspace.
  while (blocks.size() > kMostBlocks) blocks.erase(blocks.begin());
}

template <class T>
std::shared_ptr<Block> Session::new_block(const Home& home, std::size_t count) {
  const auto dtype = std::is_same_v<T, float> ? verify::Dtype::F32 : verify::Dtype::U32;
  const verify::Tensor drawn = choices.array(dtype, {(count * sizeof(T) + 3) / 4});
  std::vector<T> values(count);
  const auto bytes = std::as_writable_bytes(std::span(values));
  std::ranges::copy(drawn.bytes().first(bytes.size()), bytes.begin());
  return blocks.emplace_back(
      std::make_shared<Block>(Block{home, home->upload(values), {bytes.begin(), bytes.end()}}));
}

template <class T>
Placed<T> Session::place(const Home& home, std::size_t count) {
  using enum Way;
  const Way way =
      choices.one_in(5) ? choices.pick({Old, Old, Old, Lent, Lent, Short, Null}) : Fitting;
  count = count > kMostElements ? choices.below(4) : count;
  if (way == Null) return {View<T>(nullptr, count), {}, "a null pointer"};
  if (way == Short && count != 0) --count;

  std::shared_ptr<Block> block = way == Old && !blocks.empty() ? any_of(blocks) : nullptr;
  if (way == Lent && busy_) block = busy_->lent.block;
  auto* typed = block ? std::get_if<Buffer<T>>(&block->buffer) : nullptr;
  // Nothing can tell whose memory a bare pointer is, so those are never another context's.
  if (block && (typed != nullptr || block->home == home)) {
    const std::size_t step = typed != nullptr || !choices.one_in(4) ? sizeof(T) : 1;
    const std::size_t offset = choices.below(block->model.size() / step + 1) * step;
    const std::size_t size = (block->model.size() - offset) / sizeof(T);
    const Region region{block, offset, size * sizeof(T)};
    if (typed != nullptr) {
      return {typed->view().subview(offset / sizeof(T), size), region,
              block->home == home ? nullptr : "another context's memory"};
    }
    return {View<T>(reinterpret_cast<T*>(block->bytes().data() + offset), size), region,
            offset % sizeof(T) == 0 ? nullptr : "a misaligned pointer"};
  }

  const std::size_t lead = choices.below(17);
  const std::size_t size = count + (way == Short ? 0 : choices.pick({0, 0, 1, 5}));
  block = new_block<T>(home, lead + size);
  return {std::get<Buffer<T>>(block->buffer).view().subview(lead, size),
          {block, lead * sizeof(T), size * sizeof(T)}};
}

template Placed<std::byte> Session::place(const Home&, std::size_t);
template Placed<std::uint8_t> Session::place(const Home&, std::size_t);
template Placed<std::int8_t> Session::place(const Home&, std::size_t);
template Placed<std::int32_t> Session::place(const Home&, std::size_t);
template Placed<std::uint32_t> Session::place(const Home&, std::size_t);
template Placed<std::uint16_t> Session::place(const Home&, std::size_t);
template Placed<std::uint64_t> Session::place(const Home&, std::size_t);
template Placed<float> Session::place(const Home&, std::size_t);

}  // namespace myelin::fuzz
