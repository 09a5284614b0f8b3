// What a C program sets up first, on the backend under test.
#pragma once

#include <myelin/myelin.h>

#include <vector>

#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::test {

inline void ok(myelin_status status) {
  INFO(myelin_last_message());
  REQUIRE(status == MYELIN_OK);
}

class Session {
 public:
  Session() {
    const auto backend = static_cast<myelin_backend>(test::context().backend()) + 1;
    ok(myelin_context_create({.backend = backend}, &context));
    ok(myelin_stream_create(context, &stream));
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    myelin_context_destroy(context);
    myelin_stream_destroy(stream);
    for (myelin_buffer* buffer : buffers_) myelin_buffer_destroy(buffer);
  }

  template <class T>
  T* allocate(std::size_t count) {
    ok(myelin_buffer_create(context, count * sizeof(T), &buffers_.emplace_back()));
    return static_cast<T*>(myelin_buffer_data(buffers_.back()));
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    T* const device = allocate<T>(values.size());
    ok(myelin_upload(stream, values.data(), device, values.size() * sizeof(T)));
    ok(myelin_stream_synchronize(stream));
    return device;
  }

  template <class T>
  std::vector<T> download(const T* device, std::size_t count) {
    std::vector<T> values(count);
    ok(myelin_download(stream, device, values.data(), count * sizeof(T)));
    ok(myelin_stream_synchronize(stream));
    return values;
  }

  myelin_context* context = nullptr;
  myelin_stream* stream = nullptr;

 private:
  std::vector<myelin_buffer*> buffers_;
};

}  // namespace myelin::test
