#include <myelin/philox_constants.hpp>

#include "backends/webgpu/launch.hpp"
#include "runtime/ops/spiking.hpp"

namespace myelin::webgpu {
namespace {

/// A dispatch takes at most so many ticks, since a driver stops one that runs for seconds.
constexpr std::size_t kRoundTicks = 4096;
constexpr std::size_t kPlainRoundTicks = 33;

static_assert(detail::kPoissonDraws == 0);

void poisson_encode(const Job& job, const ops::PoissonEncode& op) {
  const auto [neurons, batch, ticks] = op.shape;
  const std::size_t count = ticks * batch * spike_words(neurons);
  job.launch(
      {.file = "spiking/poisson",
       .arrays = {reads("rates", op.rates, batch * neurons), writes("spikes", op.spikes, count)},
       .parameters = {{"count", count},
                      {"neurons", neurons},
                      {"batch", batch},
                      {"seed_low", op.random.seed & 0xFFFFFFFF},
                      {"seed_high", op.random.seed >> 32},
                      {"first_tick", op.random.first_tick},
                      {"first_sample", op.random.first_sample}},
       .groups = ceil_div(count, kThreads)});
}

void lif_round(const Job& job, const ops::LifStep& op, std::size_t first, std::size_t ticks) {
  const std::size_t neurons = op.shape.neurons;
  const std::size_t all = op.shape.batch * neurons;
  const std::size_t words = op.shape.batch * spike_words(neurons);
  const auto recorded = [&](const char* name, auto* rows, std::size_t per_tick) {
    return writes(name, rows == nullptr ? rows : rows + first * per_tick, ticks * per_tick);
  };
  const ops::Lif& lif = op.lif;
  job.launch(
      {.file = "spiking/lif",
       .arrays = {reads("currents", op.currents + first * all, ticks * all),
                  reads("decays", lif.decay.each, neurons),
                  reads("thresholds", lif.threshold.each, neurons),
                  reads("resets", lif.reset.each, neurons), reads("gains", lif.gain.each, neurons),
                  reads("biases", lif.bias.each, neurons),
                  writes("membrane", op.state.membrane, all),
                  writes("refractory", op.state.refractory, all),
                  recorded("spikes", op.recording.spikes, words),
                  recorded("counts", op.recording.counts, all),
                  recorded("membranes", op.recording.membranes, all)},
       .parameters = {{"neurons", neurons},
                      {"batch", op.shape.batch},
                      {"ticks", ticks},
                      {"decay", lif.decay.all},
                      {"threshold", lif.threshold.all},
                      {"reset", lif.reset.all},
                      {"gain", lif.gain.all},
                      {"bias", lif.bias.all},
                      {"rule", lif.rule.reset},
                      {"refractory_ticks", lif.rule.refractory_ticks},
                      {"strict", lif.rule.strict},
                      {"multi_spike", lif.rule.multi_spike},
                      {"least", lif.rule.floor}},
       .groups = op.shape.batch * ceil_div(neurons, kThreads)});
}

void lif_step(const Job& job, const ops::LifStep& op) {
  const std::size_t tick_bytes = op.shape.batch * op.shape.neurons * sizeof(float);
  const std::size_t round =
      std::clamp<std::size_t>(job.engine.gpu.limits().storage_binding_bytes / 2 / tick_bytes, 1,
                              job.is_plain ? kPlainRoundTicks : kRoundTicks);
  for (std::size_t first = 0; first < op.shape.ticks; first += round)
    lif_round(job, op, first, std::min(op.shape.ticks - first, round));
}

}  // namespace

void add_spiking(detail::OpTable& table) {
  add_op<ops::PoissonEncode, poisson_encode>(table);
  add_op<ops::LifStep, lif_step>(table);
}

}  // namespace myelin::webgpu
