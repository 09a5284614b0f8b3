#pragma once

#include "runtime/device.hpp"

namespace myelin::cuda {

/// Captures the steps in a CUDA graph on this device, with an event round each if `timed`.
detail::Status make_graph_chain(int ordinal, std::span<const detail::Step> steps, bool timed,
                                std::unique_ptr<detail::Chain>& chain);

}  // namespace myelin::cuda
