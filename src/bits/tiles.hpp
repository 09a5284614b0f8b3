// Sizes that the kernels of all families share, and that their cases draw shapes from.
#pragma once

namespace myelin::bits {

/// Threads of a block in the element-wise kernels.
inline constexpr unsigned kElementwiseThreads = 256;

}  // namespace myelin::bits
