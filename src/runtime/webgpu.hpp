// What the webgpu backend offers beyond a Device, and its module's entry point.
#pragma once

#include <algorithm>

#include <myelin/webgpu.hpp>

#include "runtime/device.hpp"

namespace myelin::detail {

/// A user's kernel. The module derives its pipeline from this.
class Program {
 public:
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  webgpu::Interface interface;
};

/// What a probe found that the adapter does. WGSL promises none of it.
struct ShaderTraits {
  /// fma rounds once.
  bool fuses = false;
  /// Its subnormal operands and results count as zero.
  bool flushes = false;
  /// An invocation's loops end after some number of laps in all, whatever their conditions.
  bool caps_loops = false;
  /// Subgroups are offered, and sum correctly.
  bool subgroups = false;
};

/// The files of wgsl/, by their paths in it.
using ShaderFiles = std::map<std::string, std::string, std::less<>>;

class WebGpuDevice : public Device {
 public:
  virtual const webgpu::Adapter& adapter() const = 0;
  virtual const ShaderTraits& traits() const = 0;

  virtual void* native_device() const = 0;
  /// Memory that release() gives up as it does any other.
  virtual Status wrap_buffer(void* buffer, void** memory, std::size_t& bytes) = 0;
  virtual Status locate(const void* memory, webgpu::NativeRange& range) = 0;
  /// A stream that records into the caller's encoder.
  virtual Status wrap_encoder(void* encoder, void** stream) = 0;
  /// Null for a stream of our own.
  virtual void* encoder_of(void* stream) const = 0;
  virtual Status submit(void* stream) = 0;

  /// A failure of kind InvalidInput has the compiler's own words. `read` is called once the source
  /// is known to be WGSL.
  virtual Status compile(std::string_view source,
                         const std::function<std::optional<webgpu::Interface>()>& read,
                         std::shared_ptr<const Program>& program) = 0;

  virtual ShaderFiles shader_files() const = 0;
  /// Later calls use this text for that file. It is how mutants run with no build.
  virtual void replace_shader_file(const std::string& path, std::string text) = 0;
  /// The files of the kernels that were launched since the last call of this.
  virtual std::vector<std::string> take_launched_files() = 0;

  /// Counts that tests read.
  std::atomic<std::size_t> pipelines = 0;
  std::atomic<std::size_t> submissions = 0;
  std::atomic<std::size_t> direct_dispatches = 0;
  std::atomic<std::size_t> indirect_dispatches = 0;
};

/// The op behind dispatch_many.
struct UserDispatches {
  static constexpr std::string_view kName = "user_dispatches";
  struct One {
    std::shared_ptr<const Program> program;
    std::vector<Bytes> bindings;
    webgpu::Grid workgroups;
  };
  std::vector<One> list;
};

struct WebGpuModule {
  /// As for any Module.
  const char* version;
  /// The best first.
  std::vector<webgpu::Adapter> (*adapters)();
  Status (*open)(std::size_t index, std::shared_ptr<WebGpuDevice>& device);
  Status (*wrap)(void* adapter, void* native_device, std::shared_ptr<WebGpuDevice>& device);
};

inline constexpr const char* kWebGpuModuleEntry = "myelin_webgpu_module";

}  // namespace myelin::detail

namespace myelin::webgpu {

/// Puts the best first. Adapters of one kind keep the driver's order.
template <class Found, class FactsOf>
void rank_adapters(std::vector<Found>& found, FactsOf facts_of) {
  const auto kind_of = [&](const Found& each) { return std::invoke(facts_of, each).kind; };
  for (auto next = found.begin(); next != found.end(); ++next)
    std::rotate(std::ranges::upper_bound(found.begin(), next, kind_of(*next), {}, kind_of), next,
                next + 1);
}

}  // namespace myelin::webgpu

extern "C" const myelin::detail::WebGpuModule* myelin_webgpu_module();
