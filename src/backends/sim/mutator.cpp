#include "backends/sim/mutator.hpp"

#include <algorithm>

namespace myelin::cuda {

using sim::cudart::lock;

detail::Survey SimMutator::survey() {
  sim::mutation::Catalog catalog;
  const auto guard = lock();
  for (const auto& [host_function, function] : sim::cudart::registry().functions) {
    if (function.binary->wrapper == nullptr) continue;
    const sim::cudart::Loaded loaded = runtime_.load(host_function);
    catalog.add(*function.binary->module, loaded.kernel);
  }

  detail::Survey survey;
  mutants_ = catalog.mutants();
  mutants_of_kernel_.clear();
  for (const sim::mutation::Mutant& mutant : mutants_) {
    for (const std::uint32_t kernel : mutant.kernels)
      mutants_of_kernel_[kernel].push_back(survey.mutations.size());
    survey.mutations.push_back(
        {{mutant.line.file, mutant.line.number}, std::string(mutant.op->name)});
  }
  lines_of_site_.assign(ran_.size(), {});
  for (const auto& [line, sites] : catalog.lines()) {
    for (const std::uint32_t site : sites) lines_of_site_.at(site).push_back(survey.lines.size());
    survey.lines.push_back({line.file, line.number});
  }
  line_count_ = survey.lines.size();
  return survey;
}

std::vector<detail::PtxChange> SimMutator::changes(std::size_t mutation) {
  const auto guard = lock();
  std::vector<detail::PtxChange> changes;
  for (auto& [before, after] : changes_of(mutants_.at(mutation))) {
    changes.push_back({std::move(before), std::move(after)});
  }
  return changes;
}

void SimMutator::start_trace() {
  const auto guard = lock();
  ran_.assign(ran_.size(), false);
  sites_run_.clear();
  instructions_ = 0;
  tracing_ = true;
}

detail::Trace SimMutator::stop_trace() {
  const auto guard = lock();
  tracing_ = false;
  const auto any_ran = [this](const auto& sites) {
    return std::ranges::any_of(sites, [this](std::uint32_t site) -> bool { return ran_[site]; });
  };
  // A run meets few of all the kernels, so this starts from what it met.
  const std::vector<bool> none(mutants_.size());
  detail::Trace trace{instructions_, ran_, none, none, std::vector<bool>(line_count_)};
  for (const std::uint32_t site : sites_run_) {
    if (site >= lines_of_site_.size()) continue;
    for (const std::size_t line : lines_of_site_[site]) trace.lines[line] = true;
  }
  for (const auto& [first_site, mutants] : mutants_of_kernel_) {
    if (!ran_[first_site]) continue;
    for (const std::size_t mutant : mutants) {
      if (trace.launched[mutant]) continue;
      trace.launched[mutant] = true;
      trace.reached[mutant] = any_ran(mutants_[mutant].witnesses);
    }
  }
  return trace;
}

void SimMutator::plant(std::size_t mutation) {
  const auto guard = lock();
  sim::mutation::plant(mutants_.at(mutation));
}

void SimMutator::limit(std::uint64_t warp_instructions) {
  const auto guard = lock();
  runtime_.machine.limit_instructions(warp_instructions);
}

void SimMutator::mute() {
  const auto guard = lock();
  muted_ = true;
}

detail::Mutator::Stop SimMutator::stop() {
  const auto guard = lock();
  return stop_;
}

bool SimMutator::passes(const sim::Report& report) {
  if (report.kind == sim::Report::Kind::InstructionLimit) stop_ = Stop::TimeOut;
  if (report.kind == sim::Report::Kind::Unsupported) stop_ = Stop::Unsupported;
  return !muted_;
}

void SimMutator::on_decode(std::span<const sim::Site* const> sites) {
  if (!sites.empty()) ran_.resize(sites.back()->id + std::size_t{1});
}

void SimMutator::on_instruction(const sim::Site& site, sim::WarpId /*warp*/,
                                sim::LaneMask /*lanes*/) {
  if (!ran_[site.id]) sites_run_.push_back(site.id);
  ran_[site.id] = true;
  ++instructions_;
}

}  // namespace myelin::cuda
