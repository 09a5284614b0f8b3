// Where C meets C++: exceptions become statuses, and a handle is the address of its C++ object.
#pragma once

#include <myelin/myelin.h>

#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <myelin/context.hpp>

namespace myelin::c {

/// Notes the exception that is being handled as this thread's last failure.
myelin_status note_failure(const char* function) noexcept;

template <class Body>
myelin_status guarded(const char* function, const Body& body) noexcept {
  try {
    body();
    return MYELIN_OK;
  } catch (...) {
    return note_failure(function);
  }
}

[[noreturn]] void refuse_null(const char* name);

/// An option of a later release is refused, never ignored.
void require_unused(std::span<const std::uint64_t> reserved);

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return *pointer;
}

template <class Object, class Handle>
Object& object(Handle* handle, const char* name) {
  return required(reinterpret_cast<Object*>(handle), name);
}

inline Stream& native(myelin_stream* stream) { return object<Stream>(stream, "the stream"); }
inline const Context& native(const myelin_context* context) {
  return object<const Context>(context, "the context");
}

/// Runs queue(stream).
template <class Queue>
myelin_status on_stream(const char* function, myelin_stream* stream, const Queue& queue) noexcept {
  return guarded(function, [&] { queue(native(stream)); });
}

/// Stores what compute() returns.
template <class T, class Compute>
myelin_status give(const char* function, T* result, const Compute& compute) noexcept {
  return guarded(function, [&] {
    T& place = required(result, "the pointer for the result");
    place = compute();
  });
}

/// Stores a handle to what make() returns, or null if that throws.
template <class Handle, class Make>
myelin_status create(const char* function, Handle** handle, const Make& make) {
  if (handle != nullptr) *handle = nullptr;
  return give(function, handle, [&] { return reinterpret_cast<Handle*>(new auto(make())); });
}

template <class Object, class Handle>
void destroy(Handle* handle) noexcept {
  delete reinterpret_cast<Object*>(handle);
}

template <class Array>
auto view(Array array) {
  return View<std::remove_pointer_t<decltype(array.data)>>(array.data, array.size);
}

/// The ops check device arrays themselves, but take a span on trust.
template <class Array>
auto host(Array array, const char* name) {
  if (array.data == nullptr && array.size != 0) refuse_null(name);
  if (reinterpret_cast<std::uintptr_t>(array.data) % sizeof(*array.data) != 0)
    throw std::invalid_argument(std::string(name) + " is misaligned");
  return std::span(array.data, array.size);
}

/// The constants of C have the values of the C++ enum, from 0 to `last`.
template <class Enum>
Enum choice(std::int32_t value, Enum last, const char* name) {
  if (value < 0 || value > static_cast<std::int32_t>(last)) {
    throw std::invalid_argument(std::string(name) + " is " + std::to_string(value) +
                                ", but must be 0 to " + std::to_string(static_cast<int>(last)));
  }
  return static_cast<Enum>(value);
}

}  // namespace myelin::c
