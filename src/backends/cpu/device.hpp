#pragma once

#include <memory>

#include "runtime/device.hpp"

namespace myelin::cpu {

/// 0 threads means one for each core that the process may use.
std::shared_ptr<detail::Device> open_device(std::size_t threads);

}  // namespace myelin::cpu
