// The caller's own device, buffers and encoder, and a device that is lost.
#include <wgpu.h>

#include <csignal>

#include <myelin/myelin.hpp>

#include "rig.hpp"

namespace myelin::test {
namespace {

/// With WebGPU's default limits, and no feature.
struct OwnDevice {
  OwnDevice() {
    context();
    WGPUInstanceExtras extras{};
    extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
    extras.backends = WGPUInstanceBackend_Primary;
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    instance = wgpuCreateInstance(&descriptor);
    const auto keep = [](auto, auto handle, WGPUStringView, void* place, void*) {
      *static_cast<decltype(handle)*>(place) = handle;
    };
    wgpuInstanceRequestAdapter(instance, nullptr, {.callback = keep, .userdata1 = &adapter});
    // wgpu-native's own callback for a lost device aborts.
    const WGPUDeviceDescriptor wanted{
        .deviceLostCallbackInfo = {.callback = [](const WGPUDevice*, WGPUDeviceLostReason,
                                                  WGPUStringView, void*, void*) {}}};
    wgpuAdapterRequestDevice(adapter, &wanted, {.callback = keep, .userdata1 = &device});
    queue = wgpuDeviceGetQueue(device);
  }
  OwnDevice(const OwnDevice&) = delete;
  OwnDevice& operator=(const OwnDevice&) = delete;
  ~OwnDevice() {
    wgpuQueueRelease(queue);
    wgpuDeviceRelease(device);
    wgpuAdapterRelease(adapter);
    wgpuInstanceRelease(instance);
  }

  /// Only the result keeps the buffer alive.
  Buffer<std::uint32_t> buffer(const Context& on, const Words& words, WGPUBufferUsage usage) const {
    const WGPUBufferDescriptor descriptor{.usage = usage | WGPUBufferUsage_CopyDst,
                                          .size = 4 * words.size()};
    WGPUBuffer handle = wgpuDeviceCreateBuffer(device, &descriptor);
    wgpuQueueWriteBuffer(queue, handle, 0, words.data(), descriptor.size);
    auto keys = webgpu::wrap_buffer<std::uint32_t>(on, handle);
    wgpuBufferRelease(handle);
    return keys;
  }

  WGPUInstance instance = nullptr;
  WGPUAdapter adapter = nullptr;
  WGPUDevice device = nullptr;
  WGPUQueue queue = nullptr;
};

TEST_CASE("ops and kernels record into the caller's encoder, on the caller's buffers") {
  const OwnDevice own;
  const Context on = webgpu::wrap_device(own.adapter, own.device);
  CHECK(webgpu::native_device(on) == own.device);
  CHECK(!device_of(on).traits().subgroups);
  auto keys = own.buffer(on, {7, 3, 5}, WGPUBufferUsage_Storage);
  auto sorted = own.buffer(on, {0, 0, 0}, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
  const webgpu::Kernel kernel(on, kAddOne);

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(own.device, nullptr);
  {
    Stream stream = on.wrap_stream(encoder);
    CHECK(stream.native_handle() == encoder);
    const Words nine{9};
    stream.upload(nine, keys.view().subview(1, 1));
    sort(stream, keys, sorted);
    webgpu::dispatch(stream, {kernel, {sorted}, {1}});
    CHECK_THAT(error_of([&] { stream.synchronize(); }).what(), mentions("only you can submit"));
  }
  CHECK(on.download(sorted) == Words{0, 0, 0});
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
  wgpuQueueSubmit(own.queue, 1, &commands);
  wgpuCommandBufferRelease(commands);
  wgpuCommandEncoderRelease(encoder);
  CHECK(on.download(sorted) == Words{6, 8, 10});
  CHECK_THAT(error_of([&] { on.download(keys); }).what(), mentions("lacks CopySrc usage"));
}

TEST_CASE("a buffer that is wrapped twice is one buffer") {
  auto first = context().upload(rising(8));
  const webgpu::NativeRange range = webgpu::native_range(context(), first.view().subview(2, 1));
  CHECK(range.offset == 8);
  auto again = webgpu::wrap_buffer<std::uint32_t>(context(), range.buffer);
  Stream stream = context().create_stream();
  CHECK_THAT(error_of([&] { sort(stream, first, again); }).what(), mentions("overlaps"));
  first = {};
  CHECK(context().download(again) == rising(8));
}

void check_is_lost(const Context& lost, const std::function<void()>& first_to_notice) {
  const Error error = error_of(first_to_notice);
  CHECK(error.reason() == Reason::DeviceLost);
  CHECK_THAT(error.what(), mentions("the device is lost"));
  CHECK(error_of([&] { reduce_sum(lost, rising(3)); }).reason() == Reason::DeviceLost);
  CHECK(error_of([&] { return webgpu::Kernel(lost, kAddOne); }).reason() == Reason::DeviceLost);
}

TEST_CASE("a destroyed device is an error, whether ours or the caller's") {
  const OwnDevice own;
  for (const Context& doomed : {open_backend(), webgpu::wrap_device(own.adapter, own.device)}) {
    const auto x = doomed.upload(rising(3));
    auto sum = doomed.allocate<std::uint32_t>(1);
    Stream stream = doomed.create_stream();
    reduce_sum(stream, x, sum);
    wgpuDeviceDestroy(static_cast<WGPUDevice>(webgpu::native_device(doomed)));
    check_is_lost(doomed, [&] { stream.synchronize(); });
  }
  CHECK(reduce_sum(context(), rising(3)) == 6);
}

TEST_CASE("a driver that loses the device in the middle of a call does not end the process",
          "[.][losing]") {
  const std::string call = GENERATE("vkQueueSubmit", "vkWaitSemaphores");
  struct sigaction before{};
  sigaction(SIGABRT, nullptr, &before);
  {
    const Context doomed = open_backend();
    const auto x = doomed.upload(rising(100000));
    auto y = doomed.allocate<std::uint32_t>(x.size());
    Stream stream = doomed.create_stream();
    sort(stream, x, y);
    setenv("MYELIN_LOST_IN", call.c_str(), 1);
    check_is_lost(doomed, [&] { stream.synchronize(); });
  }
  unsetenv("MYELIN_LOST_IN");
  struct sigaction after{};
  sigaction(SIGABRT, nullptr, &after);
  CHECK(after.sa_handler == before.sa_handler);
  CHECK(reduce_sum(open_backend(), rising(3)) == 6);
}

}  // namespace
}  // namespace myelin::test
