#pragma once

#include <string>
#include <vector>

#include <myelin/oracle.hpp>

namespace myelin::test {

/// Empty if the bits are the same, so that a failed check prints the difference.
template <class T>
std::string difference(const std::vector<T>& expected, const std::vector<T>& actual) {
  const auto mismatch = oracle::compare(expected, actual);
  return mismatch ? oracle::describe(*mismatch) : "";
}

}  // namespace myelin::test
