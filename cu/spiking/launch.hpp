#pragma once

#include "cu/kernels.hpp"

namespace myelin::cu {

using SpikingOps = OpSet<>;
inline KernelList spiking_kernels() { return {}; }

}  // namespace myelin::cu
