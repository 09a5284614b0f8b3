// myelin's exp and log2, on the float model. docs/numerics.md has their equations and errors.
#pragma once

namespace myelin::oracle {

/// e^x. It is exactly 1 at 0, at most 1 below that, and 0 where the answer is below FLT_MIN.
float exp(float x);

/// Exact at the powers of two. Zeros and subnormals give -inf, and negative numbers NaN.
float log2(float x);

}  // namespace myelin::oracle
