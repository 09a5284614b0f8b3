#include "backends/webgpu/launch.hpp"

#include "backends/webgpu/shader_text.hpp"

namespace myelin::webgpu {
namespace {

constexpr std::size_t kNarrowGrid = 3;

std::size_t widest_grid(const Job& job) {
  return job.is_plain ? kNarrowGrid : job.engine.gpu.limits().workgroups_per_dimension;
}

/// Rows of equal length, so that few workgroups lie past the end.
Grid grid_of(const Job& job, std::size_t groups) {
  const std::size_t most = job.engine.gpu.limits().workgroups_per_dimension;
  const std::size_t rows = std::min(ceil_div(groups, widest_grid(job)), most);
  const std::size_t width = ceil_div(groups, rows);
  if (width > most) refuse_past_limit(groups, " workgroups are more than the adapter's grid holds");
  return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(rows)};
}

/// A file's launches all have the same arrays and parameters.
std::string key_of(const Launch& launch, const Bindings& bindings, bool subgroups) {
  std::string key = launch.file;
  key += subgroups ? '+' : '-';
  for (const Value& constant : launch.constants) key += std::to_string(constant.bits) + ' ';
  for (std::size_t i = 0; i < launch.arrays.size(); ++i) {
    const std::uint32_t binding = bindings.places[i].binding;
    key += static_cast<char>('a' + binding);
    key += bindings.list[binding].quads ? 'q' : 'w';
    key += bindings.list[binding].use == Array::Use::Read ? 'r' : 'w';
  }
  return key;
}

Engine::Compiled compile(Engine& engine, const Launch& launch, const Bindings& bindings,
                         const detail::ShaderTraits& traits) {
  ShaderText shader = shader_text(engine.files, launch, bindings, traits);
  std::vector<LayoutEntry> entries;
  entries.reserve(bindings.list.size());
  for (const Bindings::Shared& shared : bindings.list) {
    entries.push_back({static_cast<std::uint32_t>(entries.size()),
                       shared.use == Array::Use::Read ? Slot::Use::Read : Slot::Use::ReadWrite});
  }
  constexpr auto kKind = Error::Kind::Launch;
  Gpu& gpu = engine.gpu;
  ++engine.counters.pipelines;
  return {make_pipeline(gpu, make_module(gpu, shader.text, kKind), "main",
                        {make_layout(gpu, entries, kKind), engine.parameter_layout}, kKind),
          std::move(shader.files)};
}

const Pipeline& pipeline_for(const Job& job, const Launch& launch, const Bindings& bindings) {
  Engine& engine = job.engine;
  detail::ShaderTraits traits = engine.traits;
  traits.subgroups &= !job.is_plain;
  const std::string key = key_of(launch, bindings, traits.subgroups);
  auto found = engine.compiled.find(key);
  if (found == engine.compiled.end())
    found = engine.compiled.emplace(key, compile(engine, launch, bindings, traits)).first;
  found->second.was_launched = true;
  return found->second.pipeline;
}

std::vector<std::uint32_t> parameter_words(const Launch& launch, const Bindings& bindings) {
  std::vector<std::uint32_t> words;
  for (std::size_t i = 0; i < launch.arrays.size(); ++i) {
    const Array& array = launch.arrays[i];
    words.push_back(bindings.places[i].offset);
    words.push_back(array.data == nullptr ? 0 : static_cast<std::uint32_t>(array.bytes));
  }
  for (const Value& value : launch.parameters) words.push_back(value.bits);
  words.resize(round_up(words.size(), 4));
  words.insert(words.end(), launch.table.begin(), launch.table.end());
  return words;
}

}  // namespace

void Job::launch(const Launch& given) const {
  if (given.groups == 0) return;
  const Bindings bindings(engine, given.arrays, is_plain);
  Launch launch = given;
  // The compiler must not know these numbers: see common/floats.wgsl and common/group.wgsl.
  launch.parameters.insert(
      launch.parameters.end(),
      {{"groups", launch.groups}, {"one", 1.0F}, {"minus_zero", -0.0F}, {"two", 2}});
  const Pipeline& pipeline = pipeline_for(*this, launch, bindings);

  std::vector<Bound> bound;
  bound.reserve(bindings.list.size());
  for (const Bindings::Shared& shared : bindings.list)
    bound.push_back({static_cast<std::uint32_t>(bound.size()), shared.range});
  batch.commands.emplace_back(Run{pipeline.handle,
                                  {engine.bind_groups.get(pipeline.layouts[0], std::move(bound))},
                                  batch.add_parameters(parameter_words(launch, bindings)),
                                  grid_of(*this, launch.groups),
                                  launch.is_planned ? engine.plan : BufferRef()});
  ++(launch.is_planned ? engine.counters.indirect_dispatches : engine.counters.direct_dispatches);
}

void Job::plan(const std::uint32_t* count, std::size_t per_group, std::size_t most) const {
  // The plan has no address, so that of its handle stands for it.
  const Array grid{"grid", &engine.plan, 3 * kWordBytes, Array::Element::Word, Array::Use::Write};
  launch({.file = "common/plan",
          .arrays = {reads("count", count, 1), grid},
          .parameters = {{"per_group", per_group},
                         {"most", most},
                         {"widest", std::max<std::size_t>(grid_of(*this, most).x, 1)}},
          .groups = 1});
}

}  // namespace myelin::webgpu
