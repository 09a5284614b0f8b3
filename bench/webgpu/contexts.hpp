#pragma once

#include <functional>

#include <myelin/context.hpp>

#include "bench/rows.hpp"

namespace myelin::bench {

/// Throws Skipped where the backend cannot be had.
const Context& context_of(Backend backend);

/// The device's own time for what `queue` puts on the stream, over `calls`.
Timing time_on_device(Stream& stream, std::size_t bytes, std::size_t calls,
                      const std::function<void()>& queue);

void add_dispatch_rows();

}  // namespace myelin::bench
