// Loops that are written once, and run on the threads with either kind of Math.
#pragma once

#include <cstddef>

#include "backends/cpu/math.hpp"
#include "backends/cpu/table.hpp"

namespace myelin::cpu {

/// The variant that uses ModelMath even where the processor could do better.
inline constexpr int kPortableVariant = 1;

/// Calls body(math, i) for each i below `count`. ThreadPool::for_ranges explains `cost`.
template <class Body>
void for_each(const Job& job, std::size_t count, std::size_t cost, const Body& body) {
  const bool native = job.variant != kPortableVariant && has_native_math();
  job.pool.for_ranges(count, cost, [&](std::size_t begin, std::size_t end) {
    const auto loop = [&](auto math) {
      for (std::size_t i = begin; i < end; ++i) body(math, i);
    };
    native ? with_native_math(loop) : loop(ModelMath{});
  });
}

}  // namespace myelin::cpu
