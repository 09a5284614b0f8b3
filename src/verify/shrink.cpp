#include "verify/shrink.hpp"

#include <algorithm>

namespace myelin::verify {
namespace {

using Fails = std::function<bool(const Values&)>;

/// For each of the two stages, so that a report never takes long.
constexpr int kMostAttempts = 400;

std::size_t bytes_in(const Values& values) {
  std::size_t bytes = 0;
  for (const auto& named : values.tensors) bytes += named.second.bytes().size();
  return bytes;
}

Values lower_choices(const Op& op, std::vector<std::uint64_t> record, const Fails& fails) {
  Choices first(record);
  Values best = op.complete(op.draw(first));
  int attempts = 0;
  const auto try_value = [&](std::size_t place, std::uint64_t value) {
    std::vector<std::uint64_t> script = record;
    script[place] = value;
    Choices choices(std::move(script));
    Values candidate = op.complete(op.draw(choices));
    if (++attempts > kMostAttempts || bytes_in(candidate) > bytes_in(best) || !fails(candidate))
      return false;
    record = choices.record();
    best = std::move(candidate);
    return true;
  };

  for (bool lowered = true; lowered && attempts < kMostAttempts;) {
    lowered = false;
    for (std::size_t place = 0; place < record.size(); ++place) {
      const std::uint64_t value = record[place];
      if (value == 0) continue;
      lowered |= try_value(place, 0) || (value > 1 && try_value(place, 1)) ||
                 (value > 3 && try_value(place, value / 2)) ||
                 (value > 2 && try_value(place, value - 1));
    }
  }
  return best;
}

/// Zeroes the span if the fault stays, and else tries each half.
void zero_elements(std::span<std::byte> bytes, std::size_t element,
                   const std::function<bool()>& still_fails, int& attempts) {
  std::vector<std::span<std::byte>> pending{bytes};
  for (std::size_t next = 0; next < pending.size() && attempts > 0; ++next) {
    const std::span<std::byte> part = pending[next];
    if (std::ranges::all_of(part, [](std::byte byte) { return byte == std::byte{0}; })) continue;
    const std::vector<std::byte> saved(part.begin(), part.end());
    std::ranges::fill(part, std::byte{0});
    --attempts;
    if (still_fails()) continue;
    std::ranges::copy(saved, part.begin());
    if (const std::size_t half = part.size() / element / 2 * element; half != 0) {
      pending.push_back(part.first(half));
      pending.push_back(part.subspan(half));
    }
  }
}

bool device_is_lost(const Context& context) {
  try {
    context.create_stream().synchronize();
    return false;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

Values shrink(const Op& op, std::vector<std::uint64_t> record, const Fails& fails) {
  Values best = lower_choices(op, std::move(record), fails);
  for (auto& [name, tensor] : best.tensors) {
    if (tensor.shape().empty() || tensor.size() == 0) continue;
    int attempts = kMostAttempts / static_cast<int>(best.tensors.size());
    zero_elements(
        tensor.bytes(), tensor.bytes().size() / tensor.size(), [&] { return fails(best); },
        attempts);
  }
  return best;
}

Failure shrink(const Context& context, const Op& op, Failure failure,
               std::vector<std::uint64_t> record) {
  const auto fails = [&](const Values& candidate) {
    try {
      const auto fault = check(context, op, candidate, failure.seed);
      if (!fault || fault->kind != failure.drawn_fault.kind) return false;
      failure.shrunken_fault = *fault;
      return true;
    } catch (const std::invalid_argument&) {
      return false;
    }
  };
  // After some errors a GPU fails every later call, so any input would seem to show the fault.
  if (!device_is_lost(context)) failure.shrunken = shrink(op, std::move(record), fails);
  return failure;
}

}  // namespace myelin::verify
