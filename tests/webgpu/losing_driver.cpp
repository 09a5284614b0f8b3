// lavapipe, but that the call which MYELIN_LOST_IN names answers that the device is lost.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

using Function = void (*)();
using Finder = Function (*)(void* owner, const char* name);

constexpr int kDeviceLost = -4;

template <class Wanted>
Wanted of_lavapipe(const char* name) {
  static void* const library = dlopen("libvulkan_lvp.so", RTLD_NOW);
  return library == nullptr ? nullptr : reinterpret_cast<Wanted>(dlsym(library, name));
}

bool is_lost_in(std::string_view call) {
  const char* const named = std::getenv("MYELIN_LOST_IN");
  return named != nullptr && call == named;
}

Finder real_finder = nullptr;
int (*real_submit)(void*, std::uint32_t, const void*, std::uint64_t) = nullptr;
int (*real_wait)(void*, const void*, std::uint64_t) = nullptr;

int submit(void* queue, std::uint32_t count, const void* list, std::uint64_t fence) {
  return is_lost_in("vkQueueSubmit") ? kDeviceLost : real_submit(queue, count, list, fence);
}

/// The work ends all the same, so that its memory can be freed.
int wait(void* device, const void* semaphores, std::uint64_t timeout) {
  const int result = real_wait(device, semaphores, timeout);
  return is_lost_in("vkWaitSemaphores") ? kDeviceLost : result;
}

template <class Pointer>
Function replace(Function found, Pointer& real, Pointer ours) {
  if (found == nullptr) return nullptr;
  real = reinterpret_cast<Pointer>(found);
  return reinterpret_cast<Function>(ours);
}

Function find_for_device(void* device, const char* name) {
  const Function found = real_finder(device, name);
  if (std::string_view(name) == "vkQueueSubmit") return replace(found, real_submit, submit);
  return std::string_view(name) == "vkWaitSemaphores" ? replace(found, real_wait, wait) : found;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the Vulkan loader's.
extern "C" int vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* version) {
  const auto real =
      of_lavapipe<int (*)(std::uint32_t*)>("vk_icdNegotiateLoaderICDInterfaceVersion");
  return real == nullptr ? kDeviceLost : real(version);
}

extern "C" Function vk_icdGetInstanceProcAddr(void* instance, const char* name) {
  const Function found = of_lavapipe<Finder>("vk_icdGetInstanceProcAddr")(instance, name);
  return std::string_view(name) == "vkGetDeviceProcAddr"
             ? replace(found, real_finder, find_for_device)
             : found;
}
// NOLINTEND(readability-identifier-naming)
