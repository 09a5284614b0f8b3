// How the primitives' tensors are checked, and become the ops' arguments.
#pragma once

#include <myelin/primitives.hpp>

#include "verify/cases/primitives.hpp"
#include "verify/cases/shapes.hpp"

namespace myelin::verify::primitives {

using Word = std::uint32_t;
using Words = std::vector<Word>;

inline const Words& words(const Values& values, const std::string& name) {
  return values[name].values<Word>();
}

/// The harness holds a record as one u64, whose low half is the key.
inline Tensor joined(const Tensor& keys, const Tensor& values) {
  Tensor records = Tensor::zeros(Dtype::U64, keys.shape());
  for (std::size_t i = 0; i < keys.bytes().size(); i += sizeof(Word)) {
    std::copy_n(&keys.bytes()[i], sizeof(Word), &records.bytes()[2 * i]);
    std::copy_n(&values.bytes()[i], sizeof(Word), &records.bytes()[2 * i + sizeof(Word)]);
  }
  return records;
}

inline Tensor field_of(const Tensor& records, Dtype dtype, std::size_t field) {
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

}  // namespace myelin::verify::primitives
