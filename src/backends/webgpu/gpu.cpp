#include "backends/webgpu/gpu.hpp"

#include <chrono>
#include <map>
#include <thread>

#include "backends/webgpu/abort_guard.hpp"
#include "backends/webgpu/adapters.hpp"

namespace myelin::webgpu {

struct Gpu::Loss {
  void note(std::string text) {
    const std::scoped_lock lock(mutex);
    if (!happened) why = std::move(text);
    happened = true;
  }

  /// Callbacks find a loss by a number, since a caller may keep the device past its context.
  static inline std::mutex registry_mutex;
  static inline std::map<std::uintptr_t, std::weak_ptr<Loss>> registry;

  static void* enrol(const std::shared_ptr<Loss>& loss) {
    static std::uintptr_t next = 0;
    const std::scoped_lock lock(registry_mutex);
    std::erase_if(registry, [](const auto& entry) { return entry.second.expired(); });
    registry[++next] = loss;
    return std::bit_cast<void*>(next);
  }
  static void report(void* number, WGPUStringView message) {
    const std::scoped_lock lock(registry_mutex);
    const auto found = registry.find(std::bit_cast<std::uintptr_t>(number));
    if (found == registry.end()) return;
    if (const auto loss = found->second.lock()) loss->note(text_of(message));
  }

  std::mutex mutex;
  std::atomic<bool> happened = false;
  std::string why;
};

Gpu::Gpu(WGPUAdapter adapter) : loss_(std::make_shared<Loss>()) {
  std::vector<WGPUFeatureName> features;
  for (const auto feature :
       {kSubgroupFeature, WGPUFeatureName_TimestampQuery, WGPUFeatureName_ShaderF16}) {
    if (wgpuAdapterHasFeature(adapter, feature) != 0) features.push_back(feature);
  }
  WGPULimits limits{};
  wgpuAdapterGetLimits(adapter, &limits);

  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits;
  descriptor.deviceLostCallbackInfo = {
      .mode = WGPUCallbackMode_AllowSpontaneous,
      .callback = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* number,
                     void*) { Loss::report(number, message); },
      .userdata1 = Loss::enrol(loss_)};
  // All of our calls are in scopes. These are the caller's, and the default would abort.
  descriptor.uncapturedErrorCallbackInfo.callback = [](const WGPUDevice*, WGPUErrorType,
                                                       WGPUStringView message, void*, void*) {
    std::fprintf(stderr, "myelin: an error in no scope: %s\n", text_of(message).c_str());
  };

  std::string refusal;
  wgpuAdapterRequestDevice(adapter, &descriptor,
                           {.mode = WGPUCallbackMode_AllowSpontaneous,
                            .callback =
                                [](WGPURequestDeviceStatus, WGPUDevice device,
                                   WGPUStringView message, void* opened, void* why) {
                                  *static_cast<DeviceRef*>(opened) = DeviceRef(device);
                                  *static_cast<std::string*>(why) = text_of(message);
                                },
                            .userdata1 = &device_,
                            .userdata2 = &refusal});
  if (!device_) {
    throw Stop{{Error::Kind::Unavailable, "the adapter gave no device: " + refusal,
                Reason::DriverRuntimeFailure}};
  }
  queue_ = QueueRef(wgpuDeviceGetQueue(device()));
  facts_ = describe(adapter, device());
}

Gpu::Gpu(WGPUAdapter adapter, WGPUDevice callers)
    : loss_(std::make_shared<Loss>()),
      device_(DeviceRef::shared(callers)),
      queue_(wgpuDeviceGetQueue(callers)),
      facts_(describe(adapter, callers)) {}

Gpu::~Gpu() {
  if (is_exiting) return;
  // Both wait for the device. If that aborts, nothing is left to do.
  returns([queue = queue_.take()] { wgpuQueueRelease(queue); });
  returns([device = device_.take()] { wgpuDeviceRelease(device); });
}

void Gpu::require_alive() const {
  if (is_exiting) loss_->note("the process is exiting");
  if (!loss_->happened) return;
  const std::scoped_lock lock(loss_->mutex);
  throw Stop{{Error::Kind::Driver, "the device is lost: " + loss_->why, Reason::DeviceLost}};
}

void Gpu::lose(const std::string& why) {
  loss_->note(why);
  require_alive();
  __builtin_unreachable();
}

Gpu::Scopes::Scopes(Gpu& gpu) : gpu_(gpu) {
  gpu.require_alive();
  for (const auto filter : {WGPUErrorFilter_Validation, WGPUErrorFilter_OutOfMemory}) {
    wgpuDevicePushErrorScope(gpu.device(), filter);
    ++open_;
  }
}

void Gpu::Scopes::close() {
  const auto keep_first = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message,
                             void* scopes, void*) {
    Scopes& self = *static_cast<Scopes*>(scopes);
    if (type == WGPUErrorType_NoError || self.type_ != WGPUErrorType_NoError) return;
    self.type_ = type;
    self.message_ = text_of(message);
  };
  for (; open_ > 0; --open_) {
    wgpuDevicePopErrorScope(
        gpu_.device(),
        {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = keep_first, .userdata1 = this});
  }
}

void Gpu::Scopes::check(Error::Kind kind, std::string_view action) {
  close();
  gpu_.require_alive();
  if (type_ == WGPUErrorType_NoError) return;
  if (message_.find("Parent device is lost") != std::string::npos)
    gpu_.lose(concat(action, " found it gone"));
  if (type_ == WGPUErrorType_OutOfMemory) kind = Error::Kind::OutOfMemory;
  throw Stop{{kind, concat(action, " failed: ", message_)}};
}

BufferRef Gpu::make_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped) {
  const WGPUBufferDescriptor descriptor{
      .usage = usage, .size = bytes, .mappedAtCreation = mapped ? 1U : 0U};
  return checked(Error::Kind::Driver, "allocating on the device",
                 [&] { return BufferRef(wgpuDeviceCreateBuffer(device(), &descriptor)); });
}

std::byte* Gpu::mapped(const BufferRef& buffer, std::size_t bytes, bool to_write) {
  const void* start = nullptr;
  if (!returns([&] {
        start = to_write ? wgpuBufferGetMappedRange(buffer.get(), 0, bytes)
                         : wgpuBufferGetConstMappedRange(buffer.get(), 0, bytes);
      })) {
    lose("a mapped buffer is gone");
  }
  return static_cast<std::byte*>(const_cast<void*>(start));
}

void Gpu::unmap(const BufferRef& buffer) {
  checked(Error::Kind::Driver, "unmapping", [&] {
    wgpuBufferUnmap(buffer.get());
    return true;
  });
}

void Gpu::map(std::span<const BufferRef> buffers) {
  // Shared with the callbacks, which may outlive this call if the device is lost.
  struct Progress {
    std::atomic<std::size_t> answered = 0;
    std::atomic<bool> failed = false;
  };
  using Share = std::shared_ptr<Progress>;
  const auto answer = [](WGPUMapAsyncStatus status, WGPUStringView, void* erased, void*) {
    const std::unique_ptr<Share> share(static_cast<Share*>(erased));
    if (status != WGPUMapAsyncStatus_Success) (*share)->failed = true;
    ++(*share)->answered;
  };
  const Share progress = std::make_shared<Progress>();
  for (const BufferRef& buffer : buffers) {
    const std::scoped_lock lock(mutex_);
    checked(Error::Kind::Driver, "reading back", [&] {
      return wgpuBufferMapAsync(buffer.get(), WGPUMapMode_Read, 0, wgpuBufferGetSize(buffer.get()),
                                {.mode = WGPUCallbackMode_AllowSpontaneous,
                                 .callback = answer,
                                 .userdata1 = new Share(progress)});
    });
  }
  // Another thread's poll may be the one that answers.
  for (poll(nullptr); progress->answered != buffers.size(); poll(nullptr))
    std::this_thread::yield();
  if (progress->failed) lose("a result could not be mapped");
}

WGPUSubmissionIndex Gpu::submit(const CommandBufferRef& commands) {
  require_alive();
  WGPUCommandBuffer list = commands.get();
  WGPUSubmissionIndex index = 0;
  if (!returns([&] { index = wgpuQueueSubmitForIndex(queue(), 1, &list); }))
    lose(
        "it did not take a submission, which a wrapped buffer that is mapped or destroyed causes "
        "too");
  return index;
}

void Gpu::wait(WGPUSubmissionIndex submission) {
  // Waking a thread takes longer than short work does. A software adapter needs the processor.
  if (facts_.kind != AdapterKind::Software) watch_briefly();
  poll(&submission);
}

void Gpu::watch_briefly() {
  using Clock = std::chrono::steady_clock;
  require_alive();
  // wgpu-native 27 declares a 32-bit result, and sets only its low byte.
  const auto is_busy = [&] { return (wgpuDevicePoll(device(), 0, nullptr) & 0xFF) == 0; };
  const auto watch = [&, end = Clock::now() + std::chrono::milliseconds(1)] {
    while (is_busy() && Clock::now() < end) continue;
  };
  if (!returns(watch)) lose("waiting for it failed");
}

void Gpu::poll(const WGPUSubmissionIndex* submission) {
  require_alive();
  if (!returns([&] { wgpuDevicePoll(device(), 1, submission); })) lose("waiting for it failed");
}

}  // namespace myelin::webgpu
