#include "arrays.hpp"

#include <array>
#include <functional>
#include <numeric>

#include "gil.hpp"
#include "runtime/errors.hpp"

namespace myelin::python {
namespace {

using detail::concat;
using detail::refuse;

/// The fields of myelin._arrays.Library.
enum LibraryField { Export, Empty, CurrentStream, Address, KeepIfCaptured };

template <class... Arguments>
nb::object invoke(nb::handle function, const Arguments&... arguments) {
  return or_sleep([&] { return function(arguments...); });
}

nb::object library_of(nb::handle object) {
  // Never released, since the interpreter may be gone by then. A lock here could wait for the GIL.
  static PyObject* find = nullptr;
  if (find == nullptr)
    find = nb::object(nb::module_::import_("myelin._arrays").attr("library_of")).release().ptr();
  return invoke(find, object.type());
}

nb::object field(const nb::object& library, LibraryField index) {
  return nb::borrow<nb::tuple>(library)[static_cast<std::size_t>(index)];
}

bool is_row_major(const nb::ndarray<nb::ro>& array) {
  std::int64_t step = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0;) {
    if (array.shape(axis) != 1 && array.stride(axis) != step) return array.size() == 0;
    step *= static_cast<std::int64_t>(array.shape(axis));
  }
  return true;
}

int device_of(const char* op, const char* name, const nb::ndarray<nb::ro>& array) {
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
      return kHost;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return array.device_id();
    default:
      refuse(op, ": ", name, " is on a device of DLPack type ", array.device_type(),
             ", but must be on the CPU or on CUDA");
  }
}

}  // namespace

Imported import_array(const char* op, const char* name, nb::handle object, bool is_written) {
  Imported found{.library = library_of(object)};
  nb::object exported = nb::borrow(object);
  if (const nb::object convert = field(found.library, Export); !convert.is_none()) {
    try {
      exported = invoke(convert, object, is_written);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_BufferError) && !error.matches(PyExc_RuntimeError)) throw;
      refuse(op, ": ", name, " cannot be shared: ", nb::str(error.value()).c_str());
    }
  }

  nb::ndarray<> writable;
  if (is_written && nb::try_cast(exported, writable, false)) {
    found.array = nb::ndarray<nb::ro>(writable);
  } else if (object.is_none() || !nb::try_cast(exported, found.array, false)) {
    const std::string cause =
        nb::hasattr(object, "__dlpack__")
            ? " must be an array of numbers in the machine's byte order"
            : concat(" is of the type ", nb::inst_name(object).c_str(),
                     ", but must be an array, such as numpy.array(", name, ", dtype) makes");
    throw nb::type_error(concat(op, ": ", name, cause).c_str());
  } else if (is_written) {
    refuse(op, ": ", name, " is read-only");
  }

  if (!is_row_major(found.array)) {
    refuse(op, ": ", name, " is not contiguous in row-major order; copy it with ",
           "ascontiguousarray or .contiguous()");
  }
  found.device = device_of(op, name, found.array);
  if (found.device != kHost && field(found.library, CurrentStream).is_none()) {
    refuse(op, ": ", name, " is of a library whose stream is not known; pass it through ",
           "torch.from_dlpack or cupy.from_dlpack");
  }
  return found;
}

nb::object new_array(nb::handle like, const Shape& shape, const char* dtype) {
  nb::list sizes;
  for (const std::size_t size : shape) sizes.append(size);
  if (!like.is_valid()) like = nb::none();
  return invoke(field(library_of(like), Empty), like, sizes, dtype);
}

nb::object new_scratch(nb::handle like, std::size_t bytes) {
  nb::object scratch = new_array(like, {bytes}, "uint8");
  if (const nb::object keep = field(library_of(like), KeepIfCaptured); !keep.is_none())
    invoke(keep, scratch);
  return scratch;
}

void* address_of(nb::handle made, const Imported& like) {
  return PyLong_AsVoidPtr(nb::int_(invoke(field(like.library, Address), made)).ptr());
}

void* current_stream(const Imported& on) {
  return PyLong_AsVoidPtr(nb::int_(invoke(field(on.library, CurrentStream), on.device)).ptr());
}

std::string describe(nb::dlpack::dtype dtype) {
  constexpr std::array kKinds{"int", "uint", "float", "handle", "bfloat", "complex"};
  if (dtype == nb::dtype<bool>()) return "bool";
  return concat(dtype.code < kKinds.size() ? kKinds.at(dtype.code) : "float", int{dtype.bits});
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const std::size_t size : shape) text += concat(text.empty() ? "" : ", ", size);
  return concat('(', text, shape.size() == 1 ? ",)" : ")");
}

std::string describe_device(int device) {
  return device == kHost ? "the CPU" : concat("cuda:", device);
}

std::size_t rows_of(const Shape& shape, std::size_t kept) {
  return std::accumulate(shape.begin(), shape.end() - kept, std::size_t{1}, std::multiplies());
}

Shape with_tail(Shape shape, const Shape& tail, std::size_t dropped) {
  shape.resize(shape.size() - dropped);
  shape.insert(shape.end(), tail.begin(), tail.end());
  return shape;
}

}  // namespace myelin::python
