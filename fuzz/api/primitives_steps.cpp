#include <array>
#include <bit>

#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/primitives.hpp>
#include <myelin/primitives.hpp>
#include <myelin/recorder.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;

/// A call's first input, at times with a resident count, and the way in which the call is queued.
template <class T>
class Items {
 public:
  Items(Session& session, Call& call, std::size_t (*workspace)(std::size_t))
      : call_(call),
        input_(call.whole_input<T>(session.choices.size({4, 128, 1024}, 2100))),
        resident_(!call.is_on_host() && session.choices.one_in(2)),
        // A chain does not use the stream's lent workspace, which the model would expect.
        recorded_(!call.has_lent_workspace() && session.choices.one_in(4)) {
    if (resident_) count_ = call.input<Word>(1);
    const bool has_count = !count_.values.empty();
    length_ = has_count ? std::min<std::size_t>(count_.values[0], capacity()) : capacity();
    call.uses_workspace(workspace(capacity()));
  }

  std::size_t capacity() const { return input_.values.size(); }
  std::size_t length() const { return length_; }
  std::span<const T> used() const { return input_.first(length_); }

  /// queue(stream, items) is the form on a stream.
  template <class Queue>
  bool run(const Queue& queue, const std::function<void()>& on_host) {
    return run_erased(
        [&](Stream& on) {
          resident_ ? queue(on, counted(input_.view, count_.view)) : queue(on, input_.view);
        },
        on_host);
  }

 private:
  bool run_erased(const std::function<void(Stream&)>& queue, const std::function<void()>& on_host) {
    const auto through_recorder = [&] {
      Recorder recorder(call_.context(), {.timestamps = capacity() % 2 == 0});
      queue(recorder.stream());
      CallChain chain = recorder.finish();
      chain.replay(call_.stream());
    };
    return call_.run([&] { recorded_ ? through_recorder() : queue(call_.stream()); }, on_host);
  }

  Call& call_;
  Input<T> input_;
  Input<Word> count_;
  bool resident_;
  bool recorded_;
  std::size_t length_ = 0;
};

std::size_t pair_workspace(std::size_t capacity) { return sort_workspace_bytes(capacity, true); }

template <class T>
void sort_items(Session& session) {
  Call call(session, "sort_pairs", {});
  Items<T> keys(session, call, pair_workspace);
  const auto key_bits = session.choices.pick<unsigned>({32, 32, 32, 0, 9, 24, 33});
  if (key_bits > 32 || (key_bits < 32 && !std::is_same_v<T, Word>)) {
    call.must_refuse("a width that these keys cannot have");
  } else if (call.is_on_host() && key_bits < 32) {
    for (const T key : keys.used()) {
      if (std::bit_cast<Word>(key) >> key_bits != 0) call.must_refuse("a key that is too wide");
    }
  }
  auto sorted = call.output<T>(keys.capacity());
  if (session.choices.one_in(2)) {
    if (keys.run([&](Stream& on, auto in) { sort(on, in, sorted.view, key_bits); },
                 [&] { sorted.values = sort(call.context(), keys.used(), key_bits); })) {
      call.expect(sorted, keys.length(), [&] { return oracle::sort(keys.used(), key_bits); });
    }
    return;
  }
  const auto values = call.input<Word>(keys.capacity());
  auto moved = call.output<Word>(keys.capacity());
  if (keys.run([&](Stream& on,
                   auto in) { sort_pairs(on, in, values.view, sorted.view, moved.view, key_bits); },
               [&] {
                 const Pairs<T> pairs =
                     sort_pairs(call.context(), keys.used(), values.values, key_bits);
                 sorted.values = pairs.keys;
                 moved.values = pairs.values;
               })) {
    const Pairs<T> due = oracle::sort_pairs(keys.used(), values.values, key_bits);
    call.expect(sorted, keys.length(), [&] { return due.keys; });
    call.expect(moved, keys.length(), [&] { return due.values; });
  }
}

template <class T>
void reduce_items(Session& session) {
  const std::size_t kind = session.choices.below(3);
  Call call(session, "a reduction", {kind});
  Items<T> x(session, call, primitives_workspace_bytes);
  auto result = call.output<T>(1);
  const auto reduce = [&](auto& on, const auto& in, auto... out) {
    if (kind == 0) return reduce_sum(on, in, out...);
    return kind == 1 ? reduce_min(on, in, out...) : reduce_max(on, in, out...);
  };
  if (x.run([&](Stream& on, auto in) { reduce(on, in, result.view); },
            [&] { result.values = {reduce(call.context(), x.used())}; })) {
    const auto exact =
        std::array{oracle::reduce_sum<T>, oracle::reduce_min<T>, oracle::reduce_max<T>};
    call.expect(result, 1, [&] { return std::vector{exact.at(kind)(x.used())}; });
  }
}

template <class T>
void find_least(Session& session) {
  Call call(session, "argmin_by_key", {});
  Items<T> keys(session, call, primitives_workspace_bytes);
  const auto values = call.input<Word>(keys.capacity());
  auto key = call.output<T>(1);
  auto value = call.output<Word>(1);
  if (keys.run(
          [&](Stream& on, auto in) { argmin_by_key(on, in, values.view, key.view, value.view); },
          [&] {
            const Record<T> least = argmin_by_key(call.context(), keys.used(), values.values);
            key.values = {least.key};
            value.values = {least.value};
          })) {
    const Record<T> due = oracle::argmin_by_key(keys.used(), values.values);
    call.expect(key, 1, [&] { return std::vector{due.key}; });
    call.expect(value, 1, [&] { return Words{due.value}; });
  }
}

template <class T>
void scan_items(Session& session) {
  const bool inclusive = session.choices.one_in(2);
  Call call(session, inclusive ? "inclusive_scan" : "exclusive_scan", {});
  Items<T> x(session, call, primitives_workspace_bytes);
  auto y = call.output<T>(x.capacity());
  const auto scan = [&](auto& on, const auto& in, auto... out) {
    return inclusive ? inclusive_scan(on, in, out...) : exclusive_scan(on, in, out...);
  };
  if (x.run([&](Stream& on, auto in) { scan(on, in, y.view); },
            [&] { y.values = scan(call.context(), x.used()); })) {
    call.expect(y, x.length(), [&] {
      return inclusive ? oracle::inclusive_scan(x.used()) : oracle::exclusive_scan(x.used());
    });
  }
}

template <class T>
T draw_number(Session& session) {
  return std::bit_cast<T>(session.choices.pick<Word>(
      {0, 1, 200, 0x3F800000, 0x7F800000, 0x80000000, 0xBF000000, 0xFFFFFFFF}));
}

template <class T>
void mask_items(Session& session) {
  Call call(session, "predicate_mask", {});
  Items<T> x(session, call, primitives_workspace_bytes);
  const Predicate<T> predicate{static_cast<Comparison>(session.choices.below(8)),
                               draw_number<T>(session), draw_number<T>(session)};
  if (predicate.comparison > Comparison::Within) call.must_refuse("no comparison");
  auto mask = call.output<Word>(x.capacity());
  if (x.run([&](Stream& on, auto in) { predicate_mask(on, in, predicate, mask.view); },
            [&] { mask.values = predicate_mask(call.context(), x.used(), predicate); })) {
    call.expect(mask, x.length(), [&] { return oracle::predicate_mask(x.used(), predicate); });
  }
}

/// The form on host arrays gives its count as the length of its results.
void expect_count(Call& call, Output<Word>& count, std::size_t due) {
  if (!call.is_on_host()) call.expect(count, 1, [&] { return Words{static_cast<Word>(due)}; });
}

template <class T>
void compact_items(Session& session) {
  Call call(session, "compact", {});
  Items<T> x(session, call, primitives_workspace_bytes);
  const auto mask = call.input<Word>(x.capacity());
  for (std::size_t i = 0; call.is_on_host() && i < std::min(x.length(), mask.values.size()); ++i) {
    if (mask.values[i] > 1) call.must_refuse("a mask that is neither 0 nor 1");
  }
  auto kept = call.output<T>(x.capacity());
  auto count = call.output<Word>(1);
  if (x.run([&](Stream& on, auto in) { compact(on, in, mask.view, kept.view, count.view); },
            [&] { kept.values = compact(call.context(), x.used(), mask.values); })) {
    const std::vector<T> due = oracle::compact(x.used(), mask.values);
    call.expect(kept, due.size(), [&] { return std::vector(due); });
    expect_count(call, count, due.size());
  }
}

template <class T>
void encode_runs(Session& session) {
  Call call(session, "run_length_encode", {});
  Items<T> x(session, call, primitives_workspace_bytes);
  auto values = call.output<T>(x.capacity());
  auto lengths = call.output<Word>(x.capacity());
  auto count = call.output<Word>(1);
  if (x.run([&](Stream& on,
                auto in) { run_length_encode(on, in, values.view, lengths.view, count.view); },
            [&] {
              const Runs<T> runs = run_length_encode(call.context(), x.used());
              values.values = runs.values;
              lengths.values = runs.lengths;
            })) {
    const Runs<T> due = oracle::run_length_encode(x.used());
    call.expect(values, due.values.size(), [&] { return due.values; });
    call.expect(lengths, due.values.size(), [&] { return due.lengths; });
    expect_count(call, count, due.values.size());
  }
}

template <class T>
void count_bins(Session& session) {
  const EvenBins<T> bins{session.size(128, 258), draw_number<T>(session), draw_number<T>(session)};
  Call call(session, "a histogram", {bins.count});
  Items<T> x(session, call, primitives_workspace_bytes);
  auto counts = call.output<Word>(bins.count);
  if (bins.count == 0 || bins.count > kMostHistogramBins) call.must_refuse("no or too many bins");
  if constexpr (std::is_integral_v<T>) {
    if (session.choices.one_in(2)) {
      if (x.run([&](Stream& on, auto in) { histogram(on, in, bins.count, counts.view); },
                [&] { counts.values = histogram(call.context(), x.used(), bins.count); })) {
        call.expect(counts, bins.count, [&] { return oracle::histogram(x.used(), bins.count); });
      }
      return;
    }
    if (bins.lower >= bins.upper) call.must_refuse("an empty range");
  } else if (!oracle::less(bins.lower, bins.upper) || !oracle::is_finite(bins.upper)) {
    call.must_refuse("a range that is empty or not finite");
  }
  if (x.run([&](Stream& on, auto in) { histogram_even(on, in, bins, counts.view); },
            [&] { counts.values = histogram_even(call.context(), x.used(), bins); })) {
    call.expect(counts, bins.count, [&] { return oracle::histogram_even(x.used(), bins); });
  }
}

}  // namespace

/// The library's calls are the same for every type, which the ops' own fuzzers all reach.
std::vector<Step> primitives_steps() {
  return {{"sort words", sort_items<Word>},   {"sort floats", sort_items<float>},
          {"reduce", reduce_items<float>},    {"least pair", find_least<float>},
          {"scan", scan_items<float>},        {"mask", mask_items<float>},
          {"compact", compact_items<Word>},   {"runs", encode_runs<float>},
          {"integer bins", count_bins<Word>}, {"float bins", count_bins<float>}};
}

}  // namespace myelin::fuzz
