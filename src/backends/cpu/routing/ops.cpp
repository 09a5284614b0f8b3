// Shares rows, or the slots of a sum, among the threads.
#include "backends/cpu/loops.hpp"
#include "backends/cpu/routing/row.hpp"
#include "runtime/ops/routing.hpp"

namespace myelin::cpu {
namespace {

using detail::kSumBlock;
using detail::kSumRun;

/// An exponential takes about as long as moving this many bytes.
constexpr std::size_t kScoreCost = 16;

void softmax(const Job& job, const ops::Softmax& op) {
  const std::size_t columns = op.shape.columns;
  for_each(job, op.shape.rows, columns * kScoreCost, [&]<class Math>(Math, std::size_t index) {
    Row<Math> row({op.x + index * columns, columns}, op.shape.kind);
    float* const y = op.y + index * columns;
    if (op.shape.kind == ScoreKind::Logits) {
      row.sum(y);
      const float inverse = row.inverse();
      for (std::size_t i = 0; i < columns; ++i) y[i] = Math::mul(y[i], inverse);
    } else {
      for (std::size_t i = 0; i < columns; ++i) y[i] = row.at(i);
    }
  });
}

void bias_logits(const Job& job, const ops::BiasLogits& op) {
  for_each(job, op.count, 3 * sizeof(float), [op]<class Math>(Math, std::size_t i) {
    op.biased[i] = with_gpu_nan(Math::fma(op.scale, op.bias[i], op.logits[i]));
  });
}

struct Summary {
  SumAndMax total;
  Winner winner;
};

template <class Math>
float block_total(const std::array<float, kSumBlock>& terms) {
  std::array<float, kSumBlock / kSumRun> totals{};
  for (std::size_t i = 0; i < totals.size(); ++i) {
    std::array<float, kSumRun> run{};
    std::copy_n(terms.data() + i * kSumRun, kSumRun, run.data());
    totals[i] = fold<Math>(run);
  }
  return fold<Math>(totals);
}

template <class Math>
Summary summarize_slot(const ops::ReduceVectors& op, std::size_t slot) {
  Summary summary;
  const float rate = bits::steps_per_unit<Math>(op.parameter);
  for (std::size_t first = slot * kSumBlock; first < op.count;
       first += std::size_t{kSumBlock} * kSumBlock) {
    const std::size_t end = std::min(first + kSumBlock, op.count);
    if (op.sum != nullptr) {
      std::array<float, kSumBlock> terms{};
      for (std::size_t i = first; i < end; ++i) {
        float term = op.values[i];
        if (op.previous != nullptr)
          term = Math::mul(Math::abs(Math::add(term, -op.previous[i])), rate);
        terms[i - first] = term;
        summary.total.max = Math::max(term, summary.total.max);
      }
      summary.total.sum = Math::add(summary.total.sum, block_total<Math>(terms));
    }
    for (std::size_t i = first; i < end && op.index != nullptr; ++i) {
      const float score = Math::fma(-op.parameter, op.adaptation[i], op.state[i]);
      if (score > summary.winner.score) summary.winner = {static_cast<std::uint32_t>(i), score};
    }
  }
  return summary;
}

void reduce_vectors(const Job& job, const ops::ReduceVectors& op) {
  std::array<Summary, kSumBlock> slots{};
  const std::size_t used = std::min(ceil_div(op.count, kSumBlock), slots.size());
  const std::size_t cost = (op.count / kSumBlock + kSumBlock) * 2 * sizeof(float);
  for_each(job, used, cost, [&]<class Math>(Math, std::size_t slot) {
    slots[slot] = summarize_slot<Math>(op, slot);
  });
  for_each(job, 1, cost, [&]<class Math>(Math, std::size_t /*only*/) {
    std::array<float, kSumBlock> sums{};
    float max = 0;
    Winner winner;
    for (std::size_t slot = 0; slot < used; ++slot) {
      const auto& [total, rival] = slots[slot];
      sums[slot] = total.sum;
      max = Math::max(total.max, max);
      if (rival.score > winner.score || (rival.score == winner.score && rival.index < winner.index))
        winner = rival;
    }
    if (op.sum != nullptr) {
      *op.sum = with_gpu_nan(block_total<Math>(sums));
      *op.max = max;
    }
    if (op.index != nullptr) {
      *op.index = winner.index;
      *op.score = winner.score;
    }
  });
}

void route_rows(const Job& job, const ops::RouteRows& given) {
  const ops::RouteRows op = ops::with_entropies(given, job.workspace);
  const std::size_t columns = op.shape.columns;
  const std::size_t chosen = std::min(op.k, columns);
  const std::size_t cost = (columns + op.k + 1) * kScoreCost;
  for_each(job, op.shape.rows, cost, [&]<class Math>(Math, std::size_t index) {
    Row<Math> row({op.scores + index * columns, columns}, op.shape.kind,
                  op.bias == nullptr ? nullptr : op.bias + index * columns, op.bias_scale);
    if (op.needs_sums()) row.sum();
    if (op.entropies != nullptr) op.entropies[index] = row.entropy();
    const std::span<std::int32_t> indices(op.indices + index * op.k, op.k);
    if (chosen != 0) row.choose(indices.first(chosen));
    std::ranges::fill(indices.subspan(chosen), -1);
    for (std::size_t slot = 0; slot < op.k && op.probabilities != nullptr; ++slot) {
      op.probabilities[index * op.k + slot] = slot < chosen ? row.probability(indices[slot]) : 0;
    }
  });
  if (op.totals.sum != nullptr) reduce_vectors(job, op.totals);
}

}  // namespace

void add_routing(detail::OpTable& table) {
  add_op<ops::Softmax, softmax>(table).variants = kPortableVariant;
  add_op<ops::BiasLogits, bias_logits>(table).variants = kPortableVariant;
  add_op<ops::ReduceVectors, reduce_vectors>(table).variants = kPortableVariant;
  detail::OpEntry& route = add_op<ops::RouteRows, route_rows>(table);
  route.variants = kPortableVariant;
  route.needs_workspace = [](const void* erased, int /*variant*/) {
    const auto& op = *static_cast<const ops::RouteRows*>(erased);
    return op.totals.sum != nullptr && op.entropies == nullptr;
  };
}

}  // namespace myelin::cpu
