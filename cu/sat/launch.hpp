#pragma once

#include "cu/kernels.hpp"

namespace myelin::cu {

using SatOps = OpSet<>;
inline KernelList sat_kernels() { return {}; }

}  // namespace myelin::cu
