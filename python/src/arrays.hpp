// Python's arrays: what they are called in signatures, and how DLPack reaches their memory.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace myelin::python {

namespace nb = nanobind;
using Shape = std::vector<std::size_t>;
using Word = std::uint32_t;

/// These take any object, so that the call can say what is wrong with it.
inline bool is_anything(PyObject* /*object*/) { return true; }

class Array : public nb::object {
 public:
  NB_OBJECT_DEFAULT(Array, object, "myelin._arrays.Array", is_anything)
};

/// The array whose library and device the results share, or such a result.
class Like : public nb::object {
 public:
  NB_OBJECT_DEFAULT(Like, object, "myelin._arrays.Like", is_anything)
};

/// An array or a tuple of them.
class Arrays : public nb::object {
 public:
  NB_OBJECT_DEFAULT(Arrays, object, "myelin._arrays.Arrays", is_anything)
};

struct Dtype {
  const char* name;
  nb::dlpack::dtype own;
  /// One with the same bits that will do too, since PyTorch computes little with unsigned types.
  nb::dlpack::dtype kin;
};

/// A KV cache holds the bits of float16.
template <class T>
constexpr Dtype dtype_of() {
  constexpr nb::dlpack::dtype kOwn = nb::dtype<T>();
  constexpr nb::dlpack::dtype kHalf{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16,
                                    1};
  if (std::is_same_v<T, float>) return {"float32", kOwn, kOwn};
  if (std::is_same_v<T, std::int8_t>) return {"int8", kOwn, kOwn};
  if (std::is_same_v<T, std::int32_t>) return {"int32", kOwn, kOwn};
  if (std::is_same_v<T, std::uint8_t>) return {"uint8", kOwn, nb::dtype<bool>()};
  if (std::is_same_v<T, std::uint16_t>) return {"float16", kHalf, kOwn};
  if (std::is_same_v<T, Word>) return {"uint32", kOwn, nb::dtype<std::int32_t>()};
  return {"uint64", kOwn, nb::dtype<std::int64_t>()};
}

inline constexpr int kHost = -1;

/// A row-major array, whose memory lives as long as this.
struct Imported {
  nb::ndarray<nb::ro> array;
  /// A myelin._arrays.Library.
  nb::object library;
  /// A CUDA ordinal, or kHost.
  int device = kHost;
};

/// Its errors speak of "OP: NAME".
Imported import_array(const char* op, const char* name, nb::handle object, bool is_written);

/// A new array of the library of `like`, on its device. With a null `like` it is NumPy's.
nb::object new_array(nb::handle like, const Shape& shape, const char* dtype);
/// The same of bytes, which last as long as a graph that is being captured may.
nb::object new_scratch(nb::handle like, std::size_t bytes);
/// Of such an array on a GPU.
void* address_of(nb::handle made, const Imported& like);
void* current_stream(const Imported& on);

std::string describe(nb::dlpack::dtype dtype);
std::string describe(const Shape& shape);
std::string describe_device(int device);

/// The product of all but the last `kept` sizes.
std::size_t rows_of(const Shape& shape, std::size_t kept = 1);
/// The shape with `tail` in place of its last `dropped` sizes.
Shape with_tail(Shape shape, const Shape& tail, std::size_t dropped = 1);

}  // namespace myelin::python
