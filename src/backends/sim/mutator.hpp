#pragma once

#include <map>
#include <vector>

#include "runtime/mutator.hpp"
#include "sim/cudart/runtime.hpp"
#include "sim/mutation/catalog.hpp"

namespace myelin::cuda {

class SimMutator final : public detail::Mutator, public sim::Observer {
 public:
  explicit SimMutator(sim::cudart::Runtime& runtime) : runtime_(runtime) {}

  detail::Survey survey() override;
  std::vector<detail::PtxChange> changes(std::size_t mutation) override;
  void start_trace() override;
  detail::Trace stop_trace() override;
  void plant(std::size_t mutation) override;
  void limit(std::uint64_t warp_instructions) override;
  void mute() override;
  Stop stop() override;

  /// Takes note of a report, and says whether to pass it on. Call it with the lock held.
  bool passes(const sim::Report& report);

  void on_decode(std::span<const sim::Site* const> sites) override;
  void on_instruction(const sim::Site& site, sim::WarpId warp, sim::LaneMask lanes) override;
  bool watches_instructions() const override { return tracing_; }

 private:
  sim::cudart::Runtime& runtime_;
  std::vector<sim::mutation::Mutant> mutants_;
  /// By the kernel's first site.
  std::map<std::uint32_t, std::vector<std::size_t>> mutants_of_kernel_;
  std::size_t line_count_ = 0;
  /// Both by Site::id.
  std::vector<std::vector<std::size_t>> lines_of_site_;
  std::vector<bool> ran_;
  std::vector<std::uint32_t> sites_run_;
  std::uint64_t instructions_ = 0;
  bool tracing_ = false;
  bool muted_ = false;
  Stop stop_ = Stop::None;
};

}  // namespace myelin::cuda
