// Each op with a fixed length, with a resident count, and by CUB, on the same arrays.
#include <bit>
#include <memory>
#include <numeric>

#include <myelin/oracle.hpp>
#include <myelin/primitives.hpp>
#include <myelin/recorder.hpp>

#include "bench/gpu.hpp"
#include "bench/primitives/peers.hpp"

namespace myelin::bench {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;

enum class Input { Random, Bytes, Runs, Floats, Fractions };
enum class Other { None, Places, Mask };

Words make_input(Input input, std::size_t items) {
  oracle::Random random(1);
  Words x(items);
  Word last = 0;
  for (Word& item : x) {
    const std::uint64_t draw = random.next();
    const auto word = static_cast<Word>(draw);
    if (input != Input::Runs || draw >> 61 == 0) last = input == Input::Bytes ? word % 256 : word;
    // Sums of these stay exact, so that CUB's order gives the oracle's bits too.
    if (input == Input::Floats)
      last = std::bit_cast<Word>(static_cast<float>(static_cast<int>(word % 201) - 100));
    if (input == Input::Fractions)
      last = std::bit_cast<Word>(static_cast<float>(word >> 8) / 0x1p24F);
    item = last;
  }
  return x;
}

Words make_other(Other other, std::size_t items) {
  oracle::Random random(2);
  Words words(other == Other::None ? 0 : items);
  std::iota(words.begin(), words.end(), 0);
  if (other == Other::Mask) std::ranges::generate(words, [&] { return random.next() % 2; });
  return words;
}

/// What a call left in its outputs, or must.
struct Results {
  Words first;
  Words second = {};
  std::optional<Word> count = std::nullopt;
};

struct Problem {
  Problem(Input input, Other kind, std::size_t items)
      : host_x(make_input(input, items)),
        host_other(make_other(kind, items)),
        x(gpu_context().upload(host_x)),
        other(gpu_context().upload(host_other)),
        length(gpu_context().upload(Words{static_cast<Word>(items)})),
        first(gpu_context().allocate<Word>(items)),
        second(gpu_context().allocate<Word>(items)),
        count(gpu_context().allocate<Word>(1)) {}

  PrimitiveArrays arrays() {
    return {static_cast<int>(x.size()),
            x.data(),
            other.data(),
            first.data(),
            second.data(),
            count.data()};
  }

  /// So that one row's results cannot pass for the next one's.
  void spoil() {
    for (Buffer<Word>* output : {&first, &second, &count})
      check(cudaMemset(output->data(), 0xA5, output->size() * sizeof(Word)));
    check(cudaDeviceSynchronize());
  }

  void require(const Results& results) const {
    const auto holds = [](const Buffer<Word>& output, const Words& words) {
      const Words held = gpu_context().download(output.view().subview(0, words.size()));
      if (held != words) require_bits(words, held);
    };
    holds(first, results.first);
    holds(second, results.second);
    if (results.count) holds(count, {*results.count});
  }

  Words host_x;
  Words host_other;
  Buffer<Word> x;
  Buffer<Word> other;
  Buffer<Word> length;
  Buffer<Word> first;
  Buffer<Word> second;
  Buffer<Word> count;
  Results due;
};

struct Work {
  std::string name;
  Input input;
  Other other;
  /// The least that the op must read and write.
  std::size_t bytes_per_item;
  Results (*solve)(const Problem&);
  Peer peer;
};

/// A work's rows follow each other, and share the seconds that it takes to set up and solve.
Problem& problem_for(const Work& work, std::size_t items) {
  gpu_context();
  static std::string held_name;
  static std::unique_ptr<Problem> held;
  if (held_name != work.name || held->x.size() != items) {
    held_name.clear();
    held.reset();
    held = std::make_unique<Problem>(work.input, work.other, items);
    held->due = work.solve(*held);
    held_name = work.name;
  }
  held->spoil();
  return *held;
}

Timing time_checked(const Work& work, Problem& problem, Stream& stream,
                    const std::function<void()>& call) {
  const std::size_t calls = problem.x.size() < 10'000'000 ? 20 : 2;
  const Timing timing = time_in_graph(stream, work.bytes_per_item * problem.x.size(), calls,
                                      [&](std::size_t /*copy*/) { call(); });
  problem.require(problem.due);
  return timing;
}

/// Scratch that is enough for each of these peers.
class PeerScratch {
 public:
  PeerScratch(Stream& stream, std::initializer_list<Peer> peers, const PrimitiveArrays& arrays)
      : call{nullptr, 0, static_cast<cudaStream_t>(stream.native_handle())} {
    int major = 0;
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    if (major < 9) throw Skipped("CUB is built for sm_90");
    std::size_t bytes = 0;
    for (const Peer peer : peers) {
      check(peer(call, arrays));
      bytes = std::max(bytes, call.bytes);
    }
    memory_ = gpu_context().allocate<std::byte>(bytes);
    call = {memory_.data(), bytes, call.stream};
  }

  PeerCall call;

 private:
  Buffer<std::byte> memory_;
};

/// queue(stream, x, problem) is our call, for an x of type T.
template <class T = Word, class Queue>
void add_work(const Work& work, const Queue& queue) {
  for (const std::size_t items : {100'000'000, 1'000'000}) {
    const std::string name = "primitives/" + work.name + "/" + std::to_string(items);
    for (const bool resident : {false, true}) {
      add_row(name + (resident ? "/resident" : "/myelin"), [=] {
        Problem& problem = problem_for(work, items);
        const View<const T> x(reinterpret_cast<const T*>(problem.x.data()), items);
        Stream stream = gpu_context().create_stream();
        return time_checked(work, problem, stream, [&] {
          resident ? queue(stream, counted(x, problem.length), problem) : queue(stream, x, problem);
        });
      });
    }
    add_row(name + "/cub", [=] {
      Problem& problem = problem_for(work, items);
      Stream stream = gpu_context().create_stream();
      PeerScratch scratch(stream, {work.peer}, problem.arrays());
      return time_checked(work, problem, stream,
                          [&] { check(work.peer(scratch.call, problem.arrays())); });
    });
  }
}

/// The oracle would take a minute over 100M keys, so the cpu backend's radix sort stands in for it.
Results sorted_pairs(const Problem& p) {
  Pairs<Word> pairs = sort_pairs(Context(Backend::Cpu), p.host_x, p.host_other);
  return {std::move(pairs.keys), std::move(pairs.values)};
}

Results scanned_floats(const Problem& p) {
  Words sums(p.host_x.size());
  float sum = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = std::bit_cast<Word>(sum);
    sum += std::bit_cast<float>(p.host_x[i]);
  }
  return {std::move(sums)};
}

/// For 256 bins over [0, 1), where the product is exact.
Results counted_fractions(const Problem& p) {
  Words counts(256);
  for (const Word item : p.host_x) ++counts[static_cast<int>(std::bit_cast<float>(item) * 256)];
  return {std::move(counts)};
}

Results pipeline_results(const Problem& p) {
  const Words mask = oracle::predicate_mask<Word>(p.host_x, {Comparison::Less, kPipelineBound});
  const Words kept = oracle::compact<Word>(p.host_x, mask);
  return {kept, oracle::sort<Word>(kept), oracle::reduce_sum<Word>(kept)};
}

/// Mask, compaction, sort and sum, by the host's clock from the first call to the end of the wait.
Timing time_pipeline(bool by_cub) {
  constexpr std::size_t kItems = 1'000'000;
  const Work work{"pipeline", Input::Random, Other::None, 0, pipeline_results, nullptr};
  Problem& p = problem_for(work, kItems);
  auto mask = gpu_context().allocate<Word>(kItems);
  Stream stream = gpu_context().create_stream();

  Recorder recorder(gpu_context());
  predicate_mask(recorder.stream(), p.x, {Comparison::Less, kPipelineBound}, mask);
  compact(recorder.stream(), p.x, mask, p.first, p.length);
  sort(recorder.stream(), counted(p.first, p.length), p.second);
  reduce_sum(recorder.stream(), counted(p.second, p.length), p.count);
  CallChain chain = recorder.finish();

  std::optional<PeerScratch> scratch;
  if (by_cub)
    scratch.emplace(stream, std::initializer_list<Peer>{cub_select, cub_sort, cub_sum}, p.arrays());
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, sizeof(int)));
  const std::unique_ptr<int, cudaError_t (*)(void*)> kept(static_cast<int*>(pinned), cudaFreeHost);
  const auto with_read_back = [&](PeerCall& call) {
    check(cub_select(call, p.arrays()));
    check(
        cudaMemcpyAsync(pinned, p.count.data(), sizeof(int), cudaMemcpyDeviceToHost, call.stream));
    check(cudaStreamSynchronize(call.stream));
    check(cub_sort(call, {*kept, p.first.data(), nullptr, p.second.data()}));
    check(cub_sum(call, {*kept, p.second.data(), nullptr, p.count.data()}));
  };
  const Timing timing = time_on_host(0, 20, [&](std::size_t /*copy*/) {
    scratch ? with_read_back(scratch->call) : chain.replay(stream);
    stream.synchronize();
  });
  p.require(p.due);
  return timing;
}

}  // namespace

void add_primitives_rows() {
  add_work(
      {"sum", Input::Random, Other::None, 4,
       [](const Problem& p) { return Results{{oracle::reduce_sum<Word>(p.host_x)}}; }, cub_sum},
      [](Stream& on, auto x, Problem& p) { reduce_sum(on, x, p.first); });
  add_work(
      {"argmin", Input::Random, Other::Places, 4,
       [](const Problem& p) {
         const Record<Word> least = oracle::argmin_by_key<Word>(p.host_x, p.host_other);
         return Results{{least.key}, {least.value}};
       },
       cub_argmin},
      [](Stream& on, auto x, Problem& p) { argmin_by_key(on, x, p.other, p.first, p.second); });
  add_work(
      {"scan", Input::Random, Other::None, 8,
       [](const Problem& p) { return Results{oracle::exclusive_scan<Word>(p.host_x)}; }, cub_scan},
      [](Stream& on, auto x, Problem& p) { exclusive_scan(on, x, p.first); });
  add_work<float>({"scan_f32", Input::Floats, Other::None, 8, scanned_floats, cub_float_scan},
                  [](Stream& on, auto x, Problem& p) {
                    exclusive_scan(on, x,
                                   View(reinterpret_cast<float*>(p.first.data()), p.x.size()));
                  });
  add_work({"compact", Input::Random, Other::Mask, 10,
            [](const Problem& p) {
              Results due{oracle::compact<Word>(p.host_x, p.host_other)};
              due.count = static_cast<Word>(due.first.size());
              return due;
            },
            cub_compact},
           [](Stream& on, auto x, Problem& p) { compact(on, x, p.other, p.first, p.count); });
  add_work(
      {"runs", Input::Runs, Other::None, 5,
       [](const Problem& p) {
         const Runs<Word> runs = oracle::run_length_encode<Word>(p.host_x);
         return Results{runs.values, runs.lengths, static_cast<Word>(runs.values.size())};
       },
       cub_runs},
      [](Stream& on, auto x, Problem& p) { run_length_encode(on, x, p.first, p.second, p.count); });
  const auto counts = [](const Problem& p) {
    return Results{oracle::histogram<Word>(p.host_x, 256)};
  };
  add_work({"histogram", Input::Bytes, Other::None, 4, counts, cub_histogram},
           [](Stream& on, auto x, Problem& p) { histogram(on, x, 256, p.first); });
  add_work({"histogram_even", Input::Bytes, Other::None, 4, counts, cub_histogram},
           [](Stream& on, auto x, Problem& p) { histogram_even(on, x, {256, 0, 256}, p.first); });
  add_work<float>(
      {"histogram_even_f32", Input::Fractions, Other::None, 4, counted_fractions,
       cub_float_histogram},
      [](Stream& on, auto x, Problem& p) { histogram_even(on, x, {256, 0, 1}, p.first); });
  add_work(
      {"sort", Input::Random, Other::None, 8,
       [](const Problem& p) { return Results{sort(Context(Backend::Cpu), p.host_x)}; }, cub_sort},
      [](Stream& on, auto x, Problem& p) { sort(on, x, p.first); });
  add_work({"sort_pairs", Input::Random, Other::Places, 16, sorted_pairs, cub_sort_pairs},
           [](Stream& on, auto x, Problem& p) { sort_pairs(on, x, p.other, p.first, p.second); });
  add_row("primitives/pipeline/1000000/myelin", [] { return time_pipeline(false); });
  add_row("primitives/pipeline/1000000/cub", [] { return time_pipeline(true); });
}

}  // namespace myelin::bench
