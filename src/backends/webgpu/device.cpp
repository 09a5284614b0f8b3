// The module's entry point, and the device behind it.
#include <algorithm>

#include "backends/webgpu/adapters.hpp"
#include "backends/webgpu/timing.hpp"
#include "backends/webgpu/user_kernels.hpp"

namespace myelin::webgpu {
namespace {

Queue& queue_of(void* stream) { return *static_cast<Queue*>(stream); }

class Device final : public detail::WebGpuDevice, public std::enable_shared_from_this<Device> {
 public:
  template <class... Handles>
  explicit Device(Handles... handles)
      : gpu_(handles...), engine_(gpu_, *this), info_{Backend::WebGpu, gpu_.facts().name} {
    if (gpu_.limits().workgroup_invocations < kThreads) {
      throw Stop{{Error::Kind::Unavailable,
                  concat("the device allows ", gpu_.limits().workgroup_invocations,
                         " invocations in a workgroup, and the kernels need ", kThreads),
                  Reason::UnsupportedHardware}};
    }
    probe_traits(engine_);
    // After the driver's own handlers, so that it runs before them.
    [[maybe_unused]] static const int registered = std::atexit([] { is_exiting = true; });
    for (const auto add : {add_ternary, add_similarity, add_routing, add_spiking, add_primitives,
                           add_transformer, add_user_kernels}) {
      add(ops_);
    }
  }

  Engine& engine() { return engine_; }

  const detail::DeviceInfo& info() const override { return info_; }
  const detail::OpTable& ops() const override { return ops_; }
  const Adapter& adapter() const override { return gpu_.facts(); }
  const detail::ShaderTraits& traits() const override { return engine_.traits; }
  void* native_device() const override { return gpu_.device(); }

  Status allocate(std::size_t bytes, void** memory) override {
    return locked([&] { *memory = engine_.memory.allocate(bytes); });
  }
  Status wrap_buffer(void* buffer, void** memory, std::size_t& bytes) override {
    return locked([&] {
      bytes = wgpuBufferGetSize(static_cast<WGPUBuffer>(buffer)) / kWordBytes * kWordBytes;
      *memory = engine_.memory.wrap(static_cast<WGPUBuffer>(buffer));
    });
  }
  /// Work that still uses the buffer keeps it alive.
  void release(void* memory) override {
    locked([&] {
      engine_.bind_groups.forget(engine_.memory.locate("the buffer", memory, 0, 0).buffer);
      engine_.memory.release(memory);
    });
  }
  Status locate(const void* memory, NativeRange& found) override {
    return locked([&] {
      const Range range = engine_.memory.locate("the view", memory, 0, 0);
      found = {range.buffer, range.offset};
    });
  }

  Status create_stream(void** stream) override {
    return status_of([&] { *stream = new Queue(engine_); });
  }
  Status wrap_encoder(void* encoder, void** stream) override {
    return status_of([&] {
      *stream =
          new Queue(engine_, CommandEncoderRef::shared(static_cast<WGPUCommandEncoder>(encoder)));
    });
  }
  void* encoder_of(void* stream) const override { return queue_of(stream).callers_encoder(); }
  void destroy_stream(void* stream) override { delete &queue_of(stream); }
  bool is_capturing(void* /*stream*/) override { return false; }

  Status submit(void* stream) override {
    return status_of([&] { queue_of(stream).submit(); });
  }
  Status synchronize(void* stream) override {
    return status_of([&] { queue_of(stream).synchronize(); });
  }
  Status upload(void* stream, const void* from, void* to, std::size_t bytes) override {
    return status_of(
        [&] { queue_of(stream).upload(static_cast<const std::byte*>(from), to, bytes); });
  }
  Status download(void* stream, const void* from, void* to, std::size_t bytes) override {
    return status_of([&] { queue_of(stream).download(from, static_cast<std::byte*>(to), bytes); });
  }

  Status make_chain(std::span<const detail::Step> steps, bool timed,
                    std::unique_ptr<detail::Chain>& chain) override {
    return status_of([&] { chain = make_batch_chain(engine_, steps, timed); });
  }
  Status time(void* stream, const std::function<void()>& queue,
              std::span<double> microseconds) override {
    return status_of([&] { time_replays(engine_, queue_of(stream), queue, microseconds); });
  }
  std::map<std::string, std::string> identity() const override {
    return {{"driver_version", adapter().driver}};
  }

  Status compile(std::string_view source, const std::function<std::optional<Interface>()>& read,
                 std::shared_ptr<const detail::Program>& program) override {
    return locked([&] { program = compile_program(shared_from_this(), gpu_, source, read); });
  }

  detail::ShaderFiles shader_files() const override { return built_in_shaders(); }

  void replace_shader_file(const std::string& path, std::string text) override {
    const std::scoped_lock lock(gpu_.mutex());
    engine_.files[path] = std::move(text);
    std::erase_if(engine_.compiled,
                  [&](const auto& entry) { return std::ranges::count(entry.second.files, path); });
  }

  std::vector<std::string> take_launched_files() override {
    const std::scoped_lock lock(gpu_.mutex());
    std::set<std::string> files;
    for (auto& [key, compiled] : engine_.compiled) {
      if (std::exchange(compiled.was_launched, false))
        files.insert(compiled.files.begin(), compiled.files.end());
    }
    return {files.begin(), files.end()};
  }

 private:
  template <class Work>
  Status locked(const Work& work) {
    const std::scoped_lock lock(gpu_.mutex());
    return status_of(work);
  }

  Gpu gpu_;
  Engine engine_;
  detail::DeviceInfo info_;
  detail::OpTable ops_;
};

std::vector<Adapter> list_adapters() {
  std::vector<Adapter> list;
  for (const FoundAdapter& found : find_adapters()) list.push_back(found.facts);
  return list;
}

Status open(std::size_t index, std::shared_ptr<detail::WebGpuDevice>& device) {
  return status_of([&] {
    const std::vector<FoundAdapter> found = find_adapters();
    if (index >= found.size()) {
      throw Stop{{Error::Kind::Unavailable,
                  found.empty() ? "there is no Vulkan, Metal or DX12 adapter"
                                : concat("adapter ", index, " was asked for, of ", found.size()),
                  Reason::DeviceUnavailable}};
    }
    device = std::make_shared<Device>(found[index].handle.get());
  });
}

Status wrap(void* adapter, void* native_device, std::shared_ptr<detail::WebGpuDevice>& device) {
  return status_of([&] {
    device = std::make_shared<Device>(static_cast<WGPUAdapter>(adapter),
                                      static_cast<WGPUDevice>(native_device));
  });
}

}  // namespace

Status run_job(detail::Device& device, const detail::Call& call,
               const std::function<void(const Job&)>& work) {
  Engine& engine = static_cast<Device&>(device).engine();
  return status_of([&] {
    queue_of(call.stream).add([&](Batch& batch) {
      work({engine, batch, call.workspace, call.variant == kPlainVariant});
    });
  });
}

}  // namespace myelin::webgpu

const myelin::detail::WebGpuModule* myelin_webgpu_module() {
  static constexpr myelin::detail::WebGpuModule kModule{
      MYELIN_VERSION, myelin::webgpu::list_adapters, myelin::webgpu::open, myelin::webgpu::wrap};
  return &kModule;
}
