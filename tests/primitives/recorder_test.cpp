// Recorded chains, and the promise that a reserved workspace ends all allocation.
#include <myelin/myelin.hpp>

#include "runtime/access.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"
#include "support/difference.hpp"

namespace myelin {
namespace {

using test::context;
using test::difference;
using test::mentions;
using Word = std::uint32_t;
using Words = std::vector<Word>;

/// More than one tile of every op but a reduction, for which there are more below.
constexpr std::size_t kItems = 9000;
constexpr Word kBound = 1000;

std::size_t allocations() { return detail::Access::device(context()).allocations; }

Words random_words(std::uint64_t seed, Word bound) {
  oracle::Random random(seed);
  Words words(kItems);
  for (Word& word : words) word = static_cast<Word>(random.below(bound));
  return words;
}

/// Mask, compaction, sort, run-length encoding, and the longest run.
struct Pipeline {
  void queue(Stream& on) {
    predicate_mask(on, x, {Comparison::Less, kBound}, mask);
    compact(on, x, mask, kept, kept_count);
    sort(on, counted(kept, kept_count), sorted);
    run_length_encode(on, counted(sorted, kept_count), values, lengths, run_count);
    reduce_max(on, counted(lengths, run_count), longest);
  }

  void check(const Words& given) {
    const Words flags = oracle::predicate_mask<Word>(given, {Comparison::Less, kBound});
    const auto due =
        oracle::run_length_encode<Word>(oracle::sort<Word>(oracle::compact<Word>(given, flags)));
    const Word runs = context().download(run_count)[0];
    CHECK(difference(due.values, context().download(values.view().subview(0, runs))).empty());
    CHECK(difference(due.lengths, context().download(lengths.view().subview(0, runs))).empty());
    CHECK(context().download(longest)[0] == oracle::reduce_max<Word>(due.lengths));
  }

  Buffer<Word> x = context().allocate<Word>(kItems);
  Buffer<Word> mask = context().allocate<Word>(kItems);
  Buffer<Word> kept = context().allocate<Word>(kItems);
  Buffer<Word> sorted = context().allocate<Word>(kItems);
  Buffer<Word> values = context().allocate<Word>(kItems);
  Buffer<Word> lengths = context().allocate<Word>(kItems);
  Buffer<Word> kept_count = context().allocate<Word>(1);
  Buffer<Word> run_count = context().allocate<Word>(1);
  Buffer<Word> longest = context().upload(Words{99});
};

CallChain record(Pipeline& pipeline, const RecorderOptions& options = {}) {
  Recorder recorder(context(), options);
  pipeline.queue(recorder.stream());
  return recorder.finish();
}

TEST_CASE("a chain runs only when replayed, on new data and counts, and allocates nothing") {
  Pipeline pipeline;
  CallChain chain = record(pipeline);
  CHECK(context().download(pipeline.longest)[0] == 99);

  const std::size_t before = allocations();
  // All are kept, then a third, then none: links and counts of a longer run must not linger.
  for (const Word bound : {kBound, 3 * kBound, 0xFFFFFFFF}) {
    const Words x = random_words(bound, bound);
    Stream stream = context().create_stream();
    stream.upload(x, pipeline.x.view());
    chain.replay(stream);
    stream.synchronize();
    pipeline.check(x);
  }
  CHECK(allocations() == before);
}

TEST_CASE("after a workspace is reserved no call allocates, and without one they do") {
  const bool reserved = GENERATE(true, false);
  const Words x = random_words(1, 2 * kBound);
  const auto floats = context().upload(oracle::Random(2).uniforms(4 * kItems));
  auto sums = context().allocate<float>(floats.size());
  Pipeline pipeline;
  Stream stream = context().create_stream();
  Stream other = context().create_stream();
  if (reserved) {
    stream.reserve_workspace(sort_workspace_bytes(kItems, false));
    other.reserve_workspace(primitives_workspace_bytes(floats.size()));
  }

  const std::size_t before = allocations();
  stream.upload(x, pipeline.x.view());
  pipeline.queue(stream);
  reduce_sum(other, floats, sums);
  inclusive_scan(other, floats, sums);
  stream.synchronize();
  other.synchronize();
  CHECK((allocations() == before) == reserved);
  pipeline.check(x);
}

TEST_CASE("a recorder uses a lent workspace, and refuses one that is too small") {
  Pipeline pipeline;
  auto scratch = context().allocate<std::byte>(sort_workspace_bytes(kItems, false));
  Recorder recorder(context());
  recorder.stream().use_workspace(scratch.view().subview(0, 4096));
  CHECK_THAT(test::error_of([&] { sort(recorder.stream(), pipeline.x, pipeline.sorted); }).what(),
             mentions("the workspace has 4096 bytes"));

  recorder.stream().use_workspace(scratch);
  const std::size_t before = allocations();
  pipeline.queue(recorder.stream());
  CallChain chain = recorder.finish();
  const Words x = random_words(3, 9 * kBound);
  Stream stream = context().create_stream();
  stream.upload(x, pipeline.x.view());
  chain.replay(stream);
  stream.synchronize();
  CHECK(allocations() == before);
  pipeline.check(x);
}

TEST_CASE("timestamps give a time for each step, by name") {
  Pipeline pipeline;
  CallChain timed = record(pipeline, {.timestamps = true});
  CallChain plain = record(pipeline);
  CHECK_THAT(test::error_of([&] { timed.step_times(); }).what(), mentions("no replay"));
  CHECK_THAT(test::error_of([&] { plain.step_times(); }).what(), mentions("timestamps"));

  const Words x = random_words(4, 9 * kBound);
  Stream stream = context().create_stream();
  stream.upload(x, pipeline.x.view());
  timed.replay(stream);
  std::vector<std::string> names;
  for (const StepTime& step : timed.step_times()) {
    names.push_back(step.name);
    CHECK(step.microseconds > 0);
  }
  CHECK(names == std::vector<std::string>{"predicate_mask", "compact", "sort", "run_length_encode",
                                          "reduce_max"});
  // step_times has waited for the replay.
  pipeline.check(x);
}

TEST_CASE("a recorder takes any family's calls, and starts afresh after each chain") {
  const std::vector<float> logits = oracle::Random(5).uniforms(1500);
  const auto x = context().upload(logits);
  auto y = context().allocate<float>(logits.size());
  auto top = context().allocate<float>(1);
  Recorder recorder(context(), {.timestamps = true});
  softmax(recorder.stream(), x, {1, logits.size()}, y);
  reduce_max(recorder.stream(), y, top);
  CallChain both = recorder.finish();
  CallChain empty = recorder.finish();

  Stream stream = context().create_stream();
  both.replay(stream);
  empty.replay(stream);
  stream.synchronize();
  CHECK(context().download(top)[0] ==
        oracle::reduce_max<float>(oracle::softmax(logits, {1, logits.size()})));
  CHECK(empty.step_times().empty());
}

TEST_CASE("a recorder refuses what it could not replay") {
  Words host{1, 2};
  auto x = context().upload(host);
  const auto scales = context().upload(std::vector{1.0F});
  Recorder recorder(context(), {.timestamps = true});
  Stream& noted = recorder.stream();
  const auto is_refused = [](const char* why, const auto& call) {
    CHECK_THAT(test::error_of(call).what(), mentions(why));
  };
  is_refused("synchronize: a recorder's", [&] { noted.synchronize(); });
  is_refused("download: a recorder's", [&] { noted.download(x.view(), host); });
  is_refused("upload: a recorder's", [&] { noted.upload(host, x.view()); });
  is_refused("overlaps", [&] { sort(noted, x, x); });
  is_refused("capture", [&] { return TernaryWeights(noted, {1, 16}, x, scales); });

  CallChain chain = recorder.finish();
  Stream foreign = Context(Backend::Cpu).create_stream();
  is_refused("another context's", [&] { chain.replay(foreign); });
  is_refused("being recorded", [&] { chain.replay(noted); });
  Stream stream = context().create_stream();
  chain.replay(stream);
  CHECK(chain.step_times().empty());
}

}  // namespace
}  // namespace myelin
