#include "backends/webgpu/user_kernels.hpp"

#include <algorithm>

namespace myelin::webgpu {
namespace {

using Work = detail::UserDispatches::One;

/// WebGPU promises 4, and wgpu has 8.
constexpr std::uint32_t kMostGroups = 8;

struct CompiledProgram final : detail::Program {
  /// First, so that the device outlives the pipeline.
  std::shared_ptr<detail::Device> owner;
  Pipeline pipeline;
};

Range range_for(const Engine& engine, const Slot& slot, const detail::Bytes& bytes) {
  const Limits& limits = engine.gpu.limits();
  const bool uniform = slot.use == Slot::Use::Uniform;
  const Range range =
      engine.memory.locate(slot.name, bytes.data, bytes.size,
                           uniform ? WGPUBufferUsage_Uniform : WGPUBufferUsage_Storage);
  const std::uint32_t alignment = uniform ? limits.uniform_alignment : limits.storage_alignment;
  if (range.offset % alignment != 0) {
    refuse(slot.name, " starts ", range.offset, " bytes into its buffer, but a binding must start ",
           "at a multiple of ", alignment);
  }
  const std::uint64_t most = uniform ? limits.uniform_binding_bytes : limits.storage_binding_bytes;
  if (range.size > most)
    refuse_past_limit(slot.name, " has ", range.size, " bytes, but the adapter binds at most ",
                      most);
  return range;
}

void require_apart(std::span<const Slot> slots, std::span<const Range> ranges) {
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].use != Slot::Use::ReadWrite) continue;
    for (std::size_t j = 0; j < slots.size(); ++j) {
      if (i == j || ranges[i].buffer != ranges[j].buffer) continue;
      if (slots[j].use != Slot::Use::ReadWrite) {
        refuse(slots[i].name, " is written and ", slots[j].name, " is read-only, so WebGPU does ",
               "not let them lie in one buffer");
      }
      if (ranges[i].offset < ranges[j].end() && ranges[j].offset < ranges[i].end())
        refuse(slots[i].name, " overlaps ", slots[j].name, ", and both are written");
    }
  }
}

Run run_of(Engine& engine, const Work& work) {
  const auto& program = static_cast<const CompiledProgram&>(*work.program);
  const std::vector<Slot>& slots = program.interface.slots;
  const std::uint32_t most = engine.gpu.limits().workgroups_per_dimension;
  const auto [x, y, z] = work.workgroups;
  if (std::max({x, y, z}) > most) {
    refuse_past_limit("the grid is ", x, " x ", y, " x ", z, " workgroups, but the adapter's ",
                      "limit is ", most, " along each axis");
  }
  std::vector<Range> ranges;
  ranges.reserve(slots.size());
  for (const Slot& slot : slots)
    ranges.push_back(range_for(engine, slot, work.bindings[ranges.size()]));
  require_apart(slots, ranges);

  Run run{program.pipeline.handle, {}, std::nullopt, work.workgroups};
  for (const BindGroupLayoutRef& layout : program.pipeline.layouts) {
    std::vector<Bound> bound;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].group == run.groups.size()) bound.push_back({slots[i].binding, ranges[i]});
    }
    run.groups.push_back(engine.bind_groups.get(layout, std::move(bound)));
  }
  return run;
}

void run_all(const Job& job, const detail::UserDispatches& op) {
  for (const Work& work : op.list) job.batch.commands.emplace_back(run_of(job.engine, work));
  job.engine.counters.direct_dispatches += op.list.size();
}

}  // namespace

std::shared_ptr<const detail::Program> compile_program(
    const std::shared_ptr<detail::Device>& owner, Gpu& gpu, std::string_view source,
    const std::function<std::optional<Interface>()>& read) {
  constexpr auto kKind = Error::Kind::InvalidInput;
  const ShaderModuleRef module = make_module(gpu, source, kKind);
  const std::optional<Interface> interface = read();
  if (!interface) return nullptr;

  // wgpu-native does not check this.
  if (const std::uint32_t most = gpu.limits().workgroup_bytes; interface->workgroup_bytes > most) {
    refuse_past_limit("the kernel has ", interface->workgroup_bytes,
                      " bytes of workgroup memory, but the adapter's limit is ", most);
  }
  std::vector<std::vector<LayoutEntry>> groups;
  for (const Slot& slot : interface->slots) {
    if (slot.group >= kMostGroups)
      refuse(slot.name, " is in group ", slot.group, ", but the last is ", kMostGroups - 1);
    groups.resize(slot.group + 1);
    groups.back().push_back({slot.binding, slot.use, false, slot.least_bytes});
  }
  std::vector<BindGroupLayoutRef> layouts;
  layouts.reserve(groups.size());
  for (const auto& entries : groups) layouts.push_back(make_layout(gpu, entries, kKind));

  auto program = std::make_shared<CompiledProgram>();
  program->pipeline = make_pipeline(gpu, module, interface->entry, std::move(layouts), kKind);
  program->interface = *interface;
  program->owner = owner;
  return program;
}

void add_user_kernels(detail::OpTable& table) {
  add_op<detail::UserDispatches, run_all>(table).variants = 0;
}

}  // namespace myelin::webgpu
