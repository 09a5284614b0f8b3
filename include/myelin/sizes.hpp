#pragma once

#include <cstddef>

namespace myelin {

constexpr std::size_t ceil_div(std::size_t count, std::size_t unit) {
  return count / unit + (count % unit != 0 ? 1 : 0);
}

}  // namespace myelin
