#include "harness.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  myelin::fuzz::fuzz_one({reinterpret_cast<const char*>(data), size});
  return 0;
}

// Up to Clang 16, LeakSanitizer takes a module's thread-local block for one of an old glibc if it
// happens to lie 16 bytes into a page, and then crashes at exit.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the runtime's name.
extern "C" const char* __asan_default_options() { return "intercept_tls_get_addr=0"; }

// lavapipe leaves 192 bytes in these programs, however long they run. The test webgpu.teardown
// looks for the backend's own leaks, with nothing suppressed.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the runtime's name.
extern "C" const char* __lsan_default_suppressions() { return "leak:libvulkan_lvp.so"; }
