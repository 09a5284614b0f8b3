// One call from Python: its arrays, the device and stream that follow from them, and its results.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include <myelin/context.hpp>

#include "arrays.hpp"
#include "gil.hpp"
#include "runtime/errors.hpp"
#include "spare_scratch.hpp"

namespace myelin::python {

/// myelin.Context.
struct Place {
  Context context;
  /// Whose arrays it works on where they lie: a CUDA ordinal, or kHost.
  int device = kHost;
};

/// An object that was prepared in a context, and is used there.
template <class T>
struct Prepared {
  Place place;
  T object;
};

template <class T>
struct Operand : View<T> {
  Shape shape;
  std::size_t columns() const { return shape.back(); }
  std::size_t rows() const { return rows_of(shape); }
  /// For an array of Call::host.
  std::span<T> span() const { return {this->data(), this->size()}; }
};

/// What an argument's shape must be.
struct Form {
  static Form any() { return ranks(0); }
  static Form ranks(std::size_t least, std::size_t most = SIZE_MAX) { return {least, most, {}}; }
  static Form rank(std::size_t only) { return ranks(only, only); }
  static Form of(Shape shape) { return {0, SIZE_MAX, std::move(shape)}; }

  std::size_t least_rank = 0;
  std::size_t most_rank = SIZE_MAX;
  std::optional<Shape> shape;
};

template <class T>
using Choice = std::pair<std::string_view, T>;

class Call {
 public:
  Call(const char* op, const Place* place, nb::handle out = nb::none());

  /// Has the call run where `prepared` lies. It comes before any array.
  template <class T>
  auto& use(T& prepared) {
    if (!place_) place_ = prepared.place;
    return prepared.object;
  }

  /// The first array of a call gives the library and the device of its results.
  template <class T>
  Operand<const T> input(const char* name, nb::handle array, const Form& form) {
    return take<const T>(name, array, form, Use::Read);
  }
  /// An input of numbers rather than bits. A negative one is refused where the host can see it.
  Operand<const Word> counts(const char* name, nb::handle array, const Form& form);
  /// Empty if it was not given.
  template <class T>
  View<const T> optional(const char* name, const std::optional<Array>& array, const Form& form) {
    return array ? input<T>(name, *array, form) : View<const T>();
  }
  /// An array that the call changes in place.
  template <class T>
  Operand<T> state(const char* name, nb::handle array, const Form& form) {
    return take<T>(name, array, form, Use::Changed);
  }
  /// An array that is read on the host, whatever the backend.
  template <class T>
  Operand<const T> host(const char* name, nb::handle array, const Form& form) {
    return take<const T>(name, array, form, Use::OnHost);
  }
  /// The next result: that of `out`, or a new array.
  template <class T>
  View<T> output(const char* name, const Shape& shape) {
    const nb::handle result = next_result(shape, dtype_of<T>().name);
    // A new one needs no checks.
    if (out_.is_none() && is_on_gpu())
      return View<T>(static_cast<T*>(address_of(result, held_[0].imported)), rows_of(shape, 0));
    return take<T>(name, result, Form::of(shape), Use::Written);
  }

  /// For an argument with a choice of types.
  template <class T>
  bool holds(const char* name, nb::handle array) {
    return imported(name, array, false).array.dtype() == dtype_of<T>().own;
  }
  [[noreturn]] void refuse_dtype(const char* name, nb::handle array, const char* wanted);
  bool is_on_host(const char* name, nb::handle array);

  template <class T, std::size_t N>
  T choose(const char* name, std::string_view word, const std::array<Choice<T>, N>& choices) const {
    std::string known;
    for (const auto& [spelling, value] : choices) {
      if (spelling == word) return value;
      known += detail::concat(known.empty() ? "'" : ", '", spelling, '\'');
    }
    refuse(name, " is '", word, "', but must be one of ", known);
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    detail::refuse(op_, ": ", parts...);
  }

  const Place& place();

  /// Runs `queue` without the GIL. The results are one array, a tuple of them, or None.
  template <class Results = Like>
  Results run(const std::function<void(Stream&)>& queue) {
    return nb::steal<Results>(results_of(queue).release());
  }

 private:
  enum class Use { Read, Written, Changed, OnHost };

  struct Held {
    nb::object object;
    Imported imported;
    bool is_written;
  };
  /// The device's copy of a host array.
  struct Staged {
    std::span<std::byte> host;
    Buffer<std::byte> device;
    Use use;
  };

  template <class T>
  Operand<T> take(const char* name, nb::handle array, const Form& form, Use use) {
    Shape shape;
    void* const data = address(name, array, dtype_of<std::remove_const_t<T>>(), form, use, shape);
    return {View<T>(static_cast<T*>(data), rows_of(shape, 0)), std::move(shape)};
  }

  bool is_on_gpu() const { return !held_.empty() && held_[0].imported.device != kHost; }
  const Imported& imported(const char* name, nb::handle array, bool is_written);
  void* address(const char* name, nb::handle array, const Dtype& dtype, const Form& form, Use use,
                Shape& shape);
  void require_form(const char* name, const Shape& shape, const Form& form) const;
  void require_place(const char* name, const Imported& array);
  nb::handle next_result(const Shape& shape, const char* dtype);
  View<std::byte> borrow(const detail::StreamState& stream, std::size_t bytes);
  Stream open_stream();
  nb::object results_of(const std::function<void(Stream&)>& queue);

  const char* op_;
  std::optional<Place> place_;
  nb::handle out_;
  const char* first_name_ = nullptr;
  std::vector<Held> held_;
  std::vector<Staged> staged_;
  std::vector<nb::object> results_;
  SpareScratch spare_;
  std::vector<nb::object> scratch_;
};

}  // namespace myelin::python
