#pragma once

#include <cstddef>

namespace myelin::spec {

/// Whether the filter's bound holds for vectors of `dim` floats with this slack, by the derivation
/// in filter.cpp.
bool filter_is_sound(std::size_t dim, float slack);

}  // namespace myelin::spec
