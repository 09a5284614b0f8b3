// Contexts, buffers, streams and workspaces, and any op of the list among them.
#include <myelin/verify/check.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

void open_context(Session& session) {
  const ContextOptions options{.backend = session.any_of(session.homes)->backend(),
                               .device = session.choices.one_in(8) ? -1 : 0,
                               .cpu_threads = session.choices.pick({1U, 2U, 3U, 1025U})};
  const bool refused =
      is_refused(session, [&] { session.homes.push_back(std::make_shared<Context>(options)); });
  require(refused == (options.device < 0 || options.cpu_threads > 1024),
          "a context is refused for bad options, and only then");
}

void outlive_context(Session& session) {
  const std::vector<std::uint32_t> sent(session.choices.below(100), 7);
  std::vector<std::uint32_t> back(sent.size());
  std::optional<Context> context(
      ContextOptions{.backend = session.any_of(session.homes)->backend(), .cpu_threads = 2});
  Stream stream = context->create_stream();
  Buffer<std::uint32_t> buffer = context->upload(sent);
  context.reset();
  stream.download(buffer.view(), back);
  stream.synchronize();
  require(back == sent, "a buffer and a stream outlive their context");
}

void open_stream(Session& session) {
  const Home& home = session.any_of(session.homes);
  Stream stream = session.choices.one_in(3) ? home->wrap_stream(nullptr) : home->create_stream();
  session.queues.push_back(std::make_shared<Queue>(Queue{home, {}, std::move(stream)}));
}

/// The stream takes its queued work and its workspace along, and replaces the other, if any.
void move_stream(Session& session) {
  const std::shared_ptr<Queue> to = session.any_of(session.queues);
  const std::shared_ptr<Queue> from = session.next_queue();
  if (to == from) return;
  to->stream = std::move(from->stream);
  to->home = from->home;
  to->lent = std::exchange(from->lent, {});
  to->moved_from = std::exchange(from->moved_from, true);
  require(is_refused(session, [&] { to->stream.synchronize(); }) == to->moved_from,
          "a stream works unless it was moved from");
  require(is_refused(session, [&] { from->stream.native_handle(); }), "the old one is refused");
  if (!session.choices.one_in(4)) *from = Queue{from->home, {}, from->home->create_stream()};
}

void move_buffer(Session& session) {
  if (session.blocks.empty()) return;
  std::visit(
      [](auto& buffer) {
        auto taken = std::move(buffer);
        // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is the test.
        require(buffer.data() == nullptr && buffer.view().empty(), "a moved buffer is empty");
        buffer = std::move(taken);
      },
      session.any_of(session.blocks)->buffer);
}

void free_buffer(Session& session) {
  session.settle();
  if (session.blocks.empty()) return;
  std::erase(session.blocks, std::shared_ptr(session.any_of(session.blocks)));
}

void exhaust_memory(Session& session) {
  const Home& home = session.any_of(session.homes);
  const std::size_t count = session.huge_size();
  require(is_refused(session, [&] { home->allocate<std::byte>(count); }) &&
              is_refused(session, [&] { home->allocate<float>(count); }),
          "an allocation past all memory is refused");
}

void take_subview(Session& session) {
  const View<float> view = session.place<float>(session.any_of(session.homes), 8).view;
  if (view.data() == nullptr) return;
  const std::size_t offset = session.size(4, 12);
  const std::size_t count = session.size(4, 12);
  const bool fits = offset <= view.size() && count <= view.size() - offset;
  require(is_refused(session, [&] { view.subview(offset, count); }) != fits,
          "a subview is refused if it passes the end, and only then");
}

void reserve_workspace(Session& session) {
  const std::shared_ptr<Queue> queue = session.next_queue();
  const std::size_t bytes = session.size(256, 1024);
  require(is_refused(session, [&] { queue->stream.reserve_workspace(bytes); }) ==
              (queue->moved_from || bytes > kMostElements),
          "a workspace is reserved if there is memory for it");
}

void lend_workspace(Session& session) {
  const std::shared_ptr<Queue> queue = session.next_queue();
  session.settle();
  const std::size_t bytes = session.choices.pick({32768, 32768, 32768, 0, 1, 255, 700, 3000});
  const Placed<std::byte> memory = session.place<std::byte>(queue->home, bytes);
  const bool refused = is_refused(session, [&] { queue->stream.use_workspace(memory.view); });
  const bool flawed = queue->moved_from || memory.flaw != nullptr;
  require(refused ? flawed : !flawed || (memory.view.empty() && !queue->moved_from),
          "a workspace is refused for a cause, and only then");
  if (!refused) queue->lent = memory.region;
}

void copy(Session& session) {
  const std::shared_ptr<Queue> queue = session.next_queue();
  const std::size_t count = session.choices.below(64);
  const Placed<std::uint32_t> device = session.place<std::uint32_t>(queue->home, count);
  std::vector<std::uint32_t> host(count, static_cast<std::uint32_t>(session.choices.below(256)));
  const bool uploads = session.choices.one_in(2);
  const std::size_t copied = uploads ? count : device.view.size();
  const std::size_t room = uploads ? device.view.size() : count;
  // A copy is of bytes, so it needs no alignment.
  const bool misplaced =
      device.flaw != nullptr && (!device.region.block || device.region.block->home != queue->home);
  const bool refused = is_refused(session, [&] {
    uploads ? queue->stream.upload(host, device.view) : queue->stream.download(device.view, host);
    queue->stream.synchronize();
  });
  require(refused == (queue->moved_from || copied > room || (copied != 0 && misplaced)),
          "a copy is refused for a cause, and only then");
  if (refused || copied == 0) return;
  const std::size_t bytes = copied * sizeof host[0];
  if (uploads) std::memcpy(device.region.model(), host.data(), bytes);
  require(std::memcmp(device.region.model(), host.data(), bytes) == 0, "a download is the same");
}

/// Brings the families that have no steps of their own into the sequences.
void run_listed_op(Session& session) {
  constexpr std::size_t kMostBytes = 2048;
  static const verify::OpList list = verify::OpList::built_in();
  const verify::Op& op = list.ops()[session.choices.below(list.ops().size())];
  const Home& home = session.any_of(session.homes);
  const verify::Values arguments = op.complete(op.draw(session.choices));
  for (const auto& named : arguments.tensors) {
    if (named.second.bytes().size() > kMostBytes) return;
  }
  session.log.back() += " " + op.name + " " + describe(arguments);
  const verify::Values results = verify::run(*home, op, arguments);
  for (const auto& named : op.oracle(arguments).tensors) {
    named.second.visit([&]<class T>(std::span<const T> expected) {
      require(!oracle::compare(expected, results[named.first].values<T>()), "the oracle's bits");
    });
  }
}

}  // namespace

std::vector<Step> runtime_steps() {
  return {{"open a context", open_context},
          {"outlive a context", outlive_context},
          {"open a stream", open_stream},
          {"move a stream", move_stream},
          {"move a buffer", move_buffer},
          {"free a buffer", free_buffer},
          {"exhaust the memory", exhaust_memory},
          {"take a subview", take_subview},
          {"reserve a workspace", reserve_workspace},
          {"lend a workspace", lend_workspace},
          {"copy", copy},
          {"run a listed op", run_listed_op}};
}

}  // namespace myelin::fuzz
