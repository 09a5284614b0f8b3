#pragma once

#include <cstddef>

namespace myelin::test {

/// How many calls have gone through the C interface so far.
std::size_t calls_through_c();

}  // namespace myelin::test
