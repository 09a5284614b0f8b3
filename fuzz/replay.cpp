// Replay files: one that is read can be written and read again, and its op takes or refuses it.
#include <myelin/verify/check.hpp>

#include "harness.hpp"

namespace myelin::fuzz {
namespace {

/// Repeats and sizes let a short file ask for much work, which is no fault.
bool is_small(const verify::Values& values) {
  constexpr std::size_t kMostElements = 256;
  for (const auto& named : values.tensors) {
    if (named.second.size() > kMostElements) return false;
  }
  return true;
}

}  // namespace

void fuzz_one(std::string_view input) {
  static const verify::OpList ops = verify::OpList::built_in();
  const auto replay =
      unless_refused<std::invalid_argument>([&] { return verify::parse_replay(input); });
  if (!replay || !is_small(replay->arguments) || !is_small(replay->expected)) return;

  const std::string text = verify::encode_replay(*replay);
  require(verify::encode_replay(verify::parse_replay(text)) == text, "a copy is the same");
  unless_refused<std::invalid_argument>([&] {
    const verify::Op& op = ops.at(replay->op);
    return op.oracle(op.complete(replay->arguments));
  });
}

}  // namespace myelin::fuzz
