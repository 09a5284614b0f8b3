#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

const char* myelin_version() { return version(); }

myelin_status myelin_context_create(myelin_context_options options, myelin_context** context) {
  return create(__func__, context, [&] {
    require_unused(options.reserved);
    ContextOptions chosen{
        .policy = options.require_gpu ? Policy::RequireGpu : Policy::PreferGpu,
        .device = options.device,
        .cpu_threads = options.cpu_threads,
        .accuracy = options.within_bounds ? Accuracy::WithinBounds : Accuracy::Exact};
    // C counts the backends from 1, so that zeros are the default.
    if (choice(options.backend, MYELIN_BACKEND_WEBGPU, "the backend") != MYELIN_BACKEND_ANY)
      chosen.backend = static_cast<Backend>(options.backend - 1);
    return Context(chosen);
  });
}

myelin_status myelin_context_describe(const myelin_context* context, myelin_context_facts* facts) {
  return give(__func__, facts, [&] {
    const Capabilities& found = native(context).capabilities();
    return myelin_context_facts{
        static_cast<myelin_backend>(found.backend) + 1, found.device_name.c_str(),
        // NOLINTNEXTLINE(*-stringview-data-usage): the codes are string literals.
        found.fallback ? to_string(found.fallback->reason).data() : ""};
  });
}

void myelin_context_destroy(myelin_context* context) { destroy<Context>(context); }

myelin_status myelin_stream_create(const myelin_context* context, myelin_stream** stream) {
  return create(__func__, stream, [&] { return native(context).create_stream(); });
}

myelin_status myelin_stream_wrap(const myelin_context* context, void* native,
                                 myelin_stream** stream) {
  return create(__func__, stream, [&] { return c::native(context).wrap_stream(native); });
}

myelin_status myelin_stream_native(const myelin_stream* stream, void** native) {
  return give(__func__, native,
              [&] { return object<const Stream>(stream, "the stream").native_handle(); });
}

myelin_status myelin_stream_synchronize(myelin_stream* stream) {
  return on_stream(__func__, stream, [](Stream& on) { on.synchronize(); });
}

myelin_status myelin_stream_reserve_workspace(myelin_stream* stream, size_t bytes) {
  return on_stream(__func__, stream, [&](Stream& on) { on.reserve_workspace(bytes); });
}

myelin_status myelin_stream_use_workspace(myelin_stream* stream, void* memory, size_t bytes) {
  return on_stream(__func__, stream, [&](Stream& on) {
    on.use_workspace(View(static_cast<std::byte*>(memory), bytes));
  });
}

void myelin_stream_destroy(myelin_stream* stream) { destroy<Stream>(stream); }

myelin_status myelin_buffer_create(const myelin_context* context, size_t bytes,
                                   myelin_buffer** buffer) {
  return create(__func__, buffer, [&] { return native(context).allocate<std::byte>(bytes); });
}

void* myelin_buffer_data(myelin_buffer* buffer) {
  return buffer == nullptr ? nullptr : reinterpret_cast<Buffer<std::byte>*>(buffer)->data();
}

void myelin_buffer_destroy(myelin_buffer* buffer) { destroy<Buffer<std::byte>>(buffer); }

myelin_status myelin_upload(myelin_stream* stream, const void* host, void* device, size_t bytes) {
  return on_stream(__func__, stream, [&](Stream& on) {
    on.upload({static_cast<const std::byte*>(host), bytes},
              View(static_cast<std::byte*>(device), bytes));
  });
}

myelin_status myelin_download(myelin_stream* stream, const void* device, void* host, size_t bytes) {
  return on_stream(__func__, stream, [&](Stream& on) {
    on.download(View(static_cast<const std::byte*>(device), bytes),
                {static_cast<std::byte*>(host), bytes});
  });
}
