#include "verify/cases/primitives.hpp"

#include <bit>

#include <myelin/oracle/primitives.hpp>
#include <myelin/primitives.hpp>
#include <myelin/spec/primitives.hpp>

#include "verify/cases/families.hpp"
#include "verify/cases/shapes.hpp"

namespace myelin::verify {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;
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

const Words& words(const Values& values, const std::string& name) {
  return values[name].values<Word>();
}

/// The harness holds a record as one u64, whose low half is the key.
Tensor joined(const Tensor& keys, const Tensor& values) {
  Tensor records = Tensor::zeros(Dtype::U64, keys.shape());
  for (std::size_t i = 0; i < keys.bytes().size(); i += sizeof(Word)) {
    std::copy_n(&keys.bytes()[i], sizeof(Word), &records.bytes()[2 * i]);
    std::copy_n(&values.bytes()[i], sizeof(Word), &records.bytes()[2 * i + sizeof(Word)]);
  }
  return records;
}

Tensor field_of(const Tensor& records, Dtype dtype, std::size_t field) {
  Tensor part = Tensor::zeros(dtype, records.shape());
  for (std::size_t i = 0; i < part.bytes().size(); i += sizeof(Word))
    std::copy_n(&records.bytes()[2 * i + field * sizeof(Word)], sizeof(Word), &part.bytes()[i]);
  return part;
}

/// The arguments of any primitive, checked against each other.
class Arguments {
 public:
  Arguments(const Values& given, const PrimitiveForm& form) : in(given), name_(form.items) {
    const Words& resident = words(in, "length");
    if (resident.size() > 1) reject("length must be one number, or [] for all the items");
    length = resident.empty() ? capacity() : std::min<std::size_t>(resident[0], capacity());
    if (form.values) require_shape(in, "values", {capacity()}, "one for each key");
    if (form.mask) {
      require_shape(in, "mask", {capacity()}, "one for each item");
      detail::require_mask(words(in, "mask"));
    }
    if (form.predicate) {
      require_like("operands", comparison() == Comparison::Within ? 2 : 1,
                   "within takes two, and other tests one");
      if (is("layout", "values") && dtype() != Dtype::U32) reject("the values of records are u32");
    }
    if (form.range) require_like("range", 2, "the lower and the upper end");
    if (form.bins && (in.scalar("bins") == 0 || in.scalar("bins") > kMostHistogramBins))
      reject("there are ", in.scalar("bins"), " bins, but there must be 1 to ", kMostHistogramBins);
    if (form.key_bits && in.scalar("key_bits") > kAllKeyBits)
      reject("key_bits is ", in.scalar("key_bits"), ", but the limit is 32");
  }

  Dtype dtype() const { return in[name_].dtype(); }
  std::size_t capacity() const { return in[name_].size(); }
  bool is(const std::string& word, const char* choice) const { return in.word(word) == choice; }
  unsigned key_bits() const { return static_cast<unsigned>(in.scalar("key_bits")); }
  Comparison comparison() const {
    return static_cast<Comparison>(std::ranges::find(kComparisonWords, in.word("test")) -
                                   kComparisonWords.begin());
  }

  template <class T>
  std::span<const T> used(const std::string& name) const {
    return std::span(in[name].values<T>()).first(length);
  }
  template <class T>
  std::span<const T> items() const {
    return used<T>(name_);
  }
  std::size_t kept() const { return std::ranges::count(used<Word>("mask"), 1U); }

  const Values& in;
  std::size_t length = 0;

 protected:
  const std::string& name() const { return name_; }

 private:
  void require_like(const std::string& other, std::size_t size, const char* why) const {
    require_shape(in, other, {size}, why);
    if (in[other].dtype() != dtype()) {
      reject(other, " is ", to_string(in[other].dtype()), ", but ", name_, " is ",
             to_string(dtype()), "; --dtype sets both");
    }
  }

  std::string name_;
};

/// Puts a call's arguments in a harness.
class Placer : public Arguments {
 public:
  Placer(Harness& harness, const Values& given, const PrimitiveForm& form)
      : Arguments(given, form), harness_(harness) {
    if (!words(in, "length").empty()) count_ = input("length");
    // For half the sizes. Otherwise the stream allocates just what the call needs.
    if (capacity() % 2 == 0) {
      harness.workspace(form.key_bits ? sort_workspace_bytes(capacity(), form.values)
                                      : primitives_workspace_bytes(capacity()));
    }
  }

  View<const Word> input(const std::string& other) {
    return harness_.input<Word>(other, in[other]);
  }

  template <class T>
  View<const T> numbers() {
    return harness_.input<T>(name(), in[name()]);
  }
  template <class T>
  View<const Record<T>> records(const Tensor& keys, const Tensor& values) {
    const auto view = harness_.input<std::uint64_t>("records", joined(keys, values));
    return View<const Record<T>>(reinterpret_cast<const Record<T>*>(view.data()), view.size());
  }
  template <class T>
  View<const Record<T>> records() {
    return records<T>(in["keys"], in["values"]);
  }

  template <class T>
  View<T> output(const std::string& result, const Shape& shape = {}) {
    return harness_.output<T>(result, shape);
  }
  /// Room for the capacity, of which so many items are the result.
  template <class T>
  View<T> room(const std::string& result, std::size_t size) {
    return harness_.output<T>(result, {size}, capacity() - size);
  }
  /// Records that come back as two results.
  template <class T>
  View<Record<T>> split(View<std::uint64_t> view, const char* keys, const char* values) {
    harness_.rearrange([keys, values, dtype = dtype()](Values& out) {
      const Tensor both = out["records"];
      out.tensors.erase("records");
      out.tensors.emplace(keys, field_of(both, dtype, 0));
      out.tensors.emplace(values, field_of(both, Dtype::U32, 1));
    });
    return View<Record<T>>(reinterpret_cast<Record<T>*>(view.data()), view.size());
  }

  /// Runs queue(stream, items) as the call under test, with the resident count if there is one.
  template <class T, class Queue>
  void call(View<const T> view, const Queue& queue) {
    Stream& stream = harness_.stream();
    harness_.call(
        [&] { count_.empty() ? queue(stream, view) : queue(stream, counted(view, count_)); });
  }

 private:
  Harness& harness_;
  View<const Word> count_;
};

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
