#include "verify/cases/primitives.hpp"

#include <bit>

#include <myelin/oracle/primitives.hpp>
#include <myelin/primitives.hpp>
#include <myelin/spec/primitives.hpp>

#include "verify/cases/families.hpp"
#include "verify/cases/primitives_arguments.hpp"

namespace myelin::verify {
namespace {

using namespace primitives;
using Finding = std::optional<spec::Violation>;

template <class T>
Tensor list(std::vector<T> values) {
  const std::size_t size = values.size();
  return {{size}, std::move(values)};
}
template <class T>
Tensor single(T value) {
  return {{}, std::vector{value}};
}
Tensor count_of(std::size_t count) { return single(static_cast<Word>(count)); }

// A case has `oracle`, `run` and `judge`, for items of type T.

template <class T>
struct SortCase {
  static Values oracle(const Arguments& a) {
    return {{{"keys", list(oracle::sort(a.items<T>(), a.key_bits()))}}};
  }
  static void run(Placer& a) {
    const auto sorted = a.room<T>("keys", a.length);
    a.call(a.numbers<T>(), [&](Stream& on, auto keys) { sort(on, keys, sorted, a.key_bits()); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_sort(a.items<T>(), {}, a.key_bits(), out["keys"].values<T>(), {});
  }
};

template <class T>
struct SortPairsCase {
  static Values oracle(const Arguments& a) {
    const Pairs<T> sorted = oracle::sort_pairs(a.items<T>(), a.used<Word>("values"), a.key_bits());
    return {{{"keys", list(sorted.keys)}, {"values", list(sorted.values)}}};
  }
  static void run(Placer& a) {
    if (a.is("layout", "records")) {
      const auto sorted = a.split<T>(a.room<std::uint64_t>("records", a.length), "keys", "values");
      return a.call(a.records<T>(),
                    [&](Stream& on, auto in) { sort(on, in, sorted, a.key_bits()); });
    }
    const auto values = a.input("values");
    const auto sorted_keys = a.room<T>("keys", a.length);
    const auto sorted_values = a.room<Word>("values", a.length);
    a.call(a.numbers<T>(), [&](Stream& on, auto keys) {
      sort_pairs(on, keys, values, sorted_keys, sorted_values, a.key_bits());
    });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_sort(a.items<T>(), a.used<Word>("values"), a.key_bits(),
                            out["keys"].values<T>(), words(out, "values"));
  }
};

template <class T>
struct SumCase {
  static Values oracle(const Arguments& a) {
    return {{{"sum", single(oracle::reduce_sum(a.items<T>()))}}};
  }
  static void run(Placer& a) {
    const auto sum = a.output<T>("sum");
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { reduce_sum(on, x, sum); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_reduce_sum(a.items<T>(), out["sum"].values<T>());
  }
};

template <class T>
struct MinCase {
  static Values oracle(const Arguments& a) {
    return {{{"min", single(oracle::reduce_min(a.items<T>()))}}};
  }
  static void run(Placer& a) {
    const auto min = a.output<T>("min");
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { reduce_min(on, x, min); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_reduce_min(a.items<T>(), out["min"].values<T>());
  }
};

template <class T>
struct MaxCase {
  static Values oracle(const Arguments& a) {
    return {{{"max", single(oracle::reduce_max(a.items<T>()))}}};
  }
  static void run(Placer& a) {
    const auto max = a.output<T>("max");
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { reduce_max(on, x, max); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_reduce_max(a.items<T>(), out["max"].values<T>());
  }
};

template <class T>
struct ArgminCase {
  static Values oracle(const Arguments& a) {
    const Record<T> least = oracle::argmin_by_key(a.items<T>(), a.used<Word>("values"));
    return {{{"key", single(least.key)}, {"value", single(least.value)}}};
  }
  static void run(Placer& a) {
    if (a.is("layout", "records")) {
      const auto least = a.split<T>(a.output<std::uint64_t>("records"), "key", "value");
      return a.call(a.records<T>(), [&](Stream& on, auto in) { argmin_by_key(on, in, least); });
    }
    const auto values = a.input("values");
    const auto key = a.output<T>("key");
    const auto value = a.output<Word>("value");
    a.call(a.numbers<T>(),
           [&](Stream& on, auto keys) { argmin_by_key(on, keys, values, key, value); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_argmin_by_key(a.items<T>(), a.used<Word>("values"), out["key"].values<T>(),
                                     words(out, "value").at(0));
  }
};

template <class T>
struct InclusiveScanCase {
  static Values oracle(const Arguments& a) {
    return {{{"y", list(oracle::inclusive_scan(a.items<T>()))}}};
  }
  static void run(Placer& a) {
    const auto y = a.room<T>("y", a.length);
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { inclusive_scan(on, x, y); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_inclusive_scan(a.items<T>(), out["y"].values<T>());
  }
};

template <class T>
struct ExclusiveScanCase {
  static Values oracle(const Arguments& a) {
    return {{{"y", list(oracle::exclusive_scan(a.items<T>()))}}};
  }
  static void run(Placer& a) {
    const auto y = a.room<T>("y", a.length);
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { exclusive_scan(on, x, y); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_exclusive_scan(a.items<T>(), out["y"].values<T>());
  }
};

template <class T>
struct MaskCase {
  static Predicate<T> predicate(const Arguments& a) {
    const std::vector<T>& operands = a.in["operands"].values<T>();
    return {a.comparison(), operands.front(), operands.back()};
  }
  static Values oracle(const Arguments& a) {
    return {{{"mask", list(oracle::predicate_mask(a.items<T>(), predicate(a)))}}};
  }
  static void run(Placer& a) {
    const auto mask = a.room<Word>("mask", a.length);
    const auto of_keys = [&](Stream& on, auto x) { predicate_mask(on, x, predicate(a), mask); };
    if (a.is("layout", "array")) return a.call(a.numbers<T>(), of_keys);
    const Tensor others = everyday(Dtype::U32, {a.capacity()}, 1);
    if (a.is("layout", "keys")) return a.call(a.records<T>(a.in["x"], others), of_keys);
    // Float keys show if the values are ranked as the keys are.
    a.call(a.records<float>(others, a.in["x"]),
           [&](Stream& on, auto x) { value_mask(on, x, MaskCase<Word>::predicate(a), mask); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_predicate_mask(a.items<T>(), a.comparison(), a.in["operands"].values<T>(),
                                      words(out, "mask"));
  }
};

template <class T>
struct CompactCase {
  static Values oracle(const Arguments& a) {
    const Tensor kept = list(oracle::compact(a.items<T>(), a.used<Word>("mask")));
    return {{{"values", kept}, {"count", count_of(kept.size())}}};
  }
  static void run(Placer& a) {
    const auto mask = a.input("mask");
    const auto kept = a.room<T>("values", a.kept());
    const auto count = a.output<Word>("count");
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { compact(on, x, mask, kept, count); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_compact(a.items<T>(), a.used<Word>("mask"), out["values"].values<T>());
  }
};

template <class T>
struct CompactRecordsCase {
  static Values oracle(const Arguments& a) {
    const Tensor keys = list(oracle::compact(a.items<T>(), a.used<Word>("mask")));
    const Tensor values = list(oracle::compact(a.used<Word>("values"), a.used<Word>("mask")));
    return {{{"keys", keys}, {"values", values}, {"count", count_of(keys.size())}}};
  }
  static void run(Placer& a) {
    const auto mask = a.input("mask");
    const auto kept = a.split<T>(a.room<std::uint64_t>("records", a.kept()), "keys", "values");
    const auto count = a.output<Word>("count");
    a.call(a.records<T>(), [&](Stream& on, auto x) { compact(on, x, mask, kept, count); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    const auto mask = a.used<Word>("mask");
    const Finding wrong = spec::check_compact(a.items<T>(), mask, out["keys"].values<T>());
    return wrong ? wrong : spec::check_compact(a.used<Word>("values"), mask, words(out, "values"));
  }
};

template <class T>
struct RunsCase {
  static Values oracle(const Arguments& a) {
    const Runs<T> runs = oracle::run_length_encode(a.items<T>());
    return {{{"values", list(runs.values)},
             {"lengths", list(runs.lengths)},
             {"count", count_of(runs.values.size())}}};
  }
  static void run(Placer& a) {
    const std::size_t runs = oracle::run_length_encode(a.items<T>()).values.size();
    const auto values = a.room<T>("values", runs);
    const auto lengths = a.room<Word>("lengths", runs);
    const auto count = a.output<Word>("count");
    a.call(a.numbers<T>(),
           [&](Stream& on, auto x) { run_length_encode(on, x, values, lengths, count); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_run_length_encode(a.items<T>(), out["values"].values<T>(),
                                         words(out, "lengths"));
  }
};

/// Its parameters let no floats through.
template <class Given>
struct HistogramCase {
  using T = std::conditional_t<std::integral<Given>, Given, Word>;

  static Values oracle(const Arguments& a) {
    return {{{"counts", list(oracle::histogram(a.items<T>(), a.in.scalar("bins")))}}};
  }
  static void run(Placer& a) {
    const auto counts = a.output<Word>("counts", {a.in.scalar("bins")});
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { histogram(on, x, counts.size(), counts); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_histogram(a.items<T>(), words(out, "counts"));
  }
};

template <class T>
struct EvenHistogramCase {
  static EvenBins<T> bins(const Arguments& a) {
    const std::vector<T>& range = a.in["range"].values<T>();
    return {a.in.scalar("bins"), range[0], range[1]};
  }
  static Values oracle(const Arguments& a) {
    return {{{"counts", list(oracle::histogram_even(a.items<T>(), bins(a)))}}};
  }
  static void run(Placer& a) {
    const auto counts = a.output<Word>("counts", {a.in.scalar("bins")});
    a.call(a.numbers<T>(), [&](Stream& on, auto x) { histogram_even(on, x, bins(a), counts); });
  }
  static Finding judge(const Arguments& a, const Values& out) {
    return spec::check_histogram_even(a.items<T>(), a.in["range"].values<T>(),
                                      words(out, "counts"));
  }
};

std::vector<Parameter> parameters_of(const PrimitiveForm& form) {
  std::vector<Dtype> types{Dtype::U32, Dtype::I32};
  if (!form.integers_only) types.push_back(Dtype::F32);
  std::vector<Parameter> all{{form.items, "[n]", types, {1}}};
  if (form.values) all.push_back({"values", "[n] one for each key", {Dtype::U32}, {1}});
  if (form.mask) all.push_back({"mask", "[n] 1 to keep an item, 0 to drop it", {Dtype::U32}, {1}});
  if (form.predicate) {
    all.push_back({.name = "test",
                   .help = "how x is compared",
                   .words = {kComparisonWords.begin(), kComparisonWords.end()}});
    all.push_back({"operands", "what with: one number, or for within both ends", types, {1}});
    all.push_back({.name = "layout",
                   .help = "how x lies: alone, or as a field of records",
                   .words = {"array", "keys", "values"}});
  }
  if (form.bins) all.push_back({"bins", "how many, from 1 to 256", {Dtype::U64}, {0}});
  if (form.range) all.push_back({"range", "[lower, upper], without the upper end", types, {1}});
  if (form.key_bits) {
    all.push_back({"key_bits",
                   "how many low bits of a u32 key count",
                   {Dtype::U64},
                   {0},
                   Tensor::scalar(kAllKeyBits)});
  }
  if (form.layouts) {
    all.push_back(
        {.name = "layout", .help = "how keys and values lie", .words = {"arrays", "records"}});
  }
  all.push_back({"length",
                 "a count on the device, to use only the first items",
                 {Dtype::U32},
                 {1},
                 list(Words{})});
  return all;
}

struct TypedCase {
  Values (*oracle)(const Arguments&);
  void (*run)(Placer&);
  Finding (*judge)(const Arguments&, const Values&);
};

Op op_of(const char* name, const char* summary, const PrimitiveForm& form,
         const std::array<TypedCase, 3>& cases) {
  const auto case_for = [cases](const Arguments& a) {
    if (a.dtype() == Dtype::U32) return cases[0];
    return cases[a.dtype() == Dtype::I32 ? 1 : 2];
  };
  Op op{name, "primitives", summary, parameters_of(form)};
  op.draw = [=](Choices& choices) { return draw_primitive(choices, form); };
  op.oracle = [=](const Values& in) {
    const Arguments a(in, form);
    return case_for(a).oracle(a);
  };
  op.run = [=](Harness& harness, const Values& in) {
    Placer a(harness, in, form);
    case_for(a).run(a);
  };
  op.spec = [=](const Values& in, const Values& out) {
    const Arguments a(in, form);
    return case_for(a).judge(a, out);
  };
  op.workloads = primitive_workloads(form);
  return op;
}

template <class Case>
constexpr TypedCase kTyped{Case::oracle, Case::run, Case::judge};

template <template <class> class Case>
void add(OpList& ops, const char* name, const char* summary, const PrimitiveForm& form = {}) {
  ops.add(op_of(name, summary, form,
                {kTyped<Case<Word>>, kTyped<Case<std::int32_t>>, kTyped<Case<float>>}));
}

}  // namespace

void add_primitives_cases(OpList& list) {
  add<SortCase>(list, "sort", "A stable, rising sort", {.items = "keys", .key_bits = true});
  add<SortPairsCase>(list, "sort_pairs", "The same, with a value for each key",
                     {.items = "keys", .values = true, .layouts = true, .key_bits = true});
  add<SumCase>(list, "reduce_sum", "The sum of x; integers wrap", {.adds = true});
  add<MinCase>(list, "reduce_min", "The least of x");
  add<MaxCase>(list, "reduce_max", "The greatest of x");
  add<ArgminCase>(list, "argmin_by_key", "The least pair by key, then by value",
                  {.items = "keys", .values = true, .layouts = true});
  add<InclusiveScanCase>(list, "inclusive_scan", "y[i] = x[0] + ... + x[i]", {.adds = true});
  add<ExclusiveScanCase>(list, "exclusive_scan", "y[i] = x[0] + ... + x[i - 1]", {.adds = true});
  add<MaskCase>(list, "predicate_mask", "1 where x passes a test, else 0", {.predicate = true});
  add<CompactCase>(list, "compact", "The items whose mask is 1, in order", {.mask = true});
  add<CompactRecordsCase>(list, "compact_records", "The same for records of a key and a value",
                          {.items = "keys", .values = true, .mask = true});
  add<RunsCase>(list, "run_length_encode", "The value and length of each run of equal neighbours",
                {.runs = true});
  add<HistogramCase>(list, "histogram", "How often each of 0 to bins - 1 occurs",
                     {.integers_only = true, .bins = true});
  add<EvenHistogramCase>(list, "histogram_even", "How many items lie in each equal part of a range",
                         {.bins = true, .range = true});
}

}  // namespace myelin::verify
