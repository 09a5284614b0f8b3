// Arrays in parts that threads share out. A part is a subtree of the order of float sums.
#pragma once

#include "backends/cpu/loops.hpp"
#include "runtime/ops/primitives.hpp"

namespace myelin::cpu {

using bits::kPartWords;

/// The words may be the caller's floats.
using Word [[gnu::may_alias]] = std::uint32_t;

/// Calls body(math, index, begin, end) for each part of so many items.
template <class Body>
void for_each_part(const Job& job, std::size_t items, const Body& body) {
  for_each(job, ceil_div(items, kPartWords), 2 * sizeof(std::uint32_t) * kPartWords,
           [&](auto math, std::size_t index) {
             const std::size_t begin = index * kPartWords;
             body(math, index, begin, std::min<std::size_t>(begin + kPartWords, items));
           });
}

/// Calls body(rank), where rank(key) has the type built in, so that loops do not test it.
template <class Body>
void with_rank(ops::NumberType type, const Body& body) {
  if (type == ops::NumberType::F32)
    return body([](std::uint32_t key) { return bits::float_rank(key); });
  body([sign = ops::rank_of(type, 0)](std::uint32_t key) { return key ^ sign; });
}

template <class Op, void (*Function)(const Job&, const Op&)>
detail::OpEntry& add_op_with_workspace(detail::OpTable& table) {
  detail::OpEntry& entry = add_op<Op, Function>(table);
  entry.needs_workspace = [](const void* /*op*/, int /*variant*/) { return true; };
  return entry;
}

void add_primitive_sums(detail::OpTable& table);
void add_primitive_sort(detail::OpTable& table);

}  // namespace myelin::cpu
