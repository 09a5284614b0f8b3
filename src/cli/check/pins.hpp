// NAME=VALUE words that narrow an op's inputs to those that a kernel supports.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <myelin/verify/op_list.hpp>

namespace myelin::cli {

/// Pins choose among drawn inputs and change none, since the other arguments' shapes may depend on
/// a pinned one.
class Pins {
 public:
  /// VALUE is a word, a scalar's value or a type. Throws std::invalid_argument.
  Pins(const verify::Op& op, const std::vector<std::string>& words);

  bool admit(const verify::Values& arguments) const;
  const std::string& text() const { return text_; }

 private:
  std::vector<std::function<bool(const verify::Values&)>> tests_;
  std::string text_;
};

}  // namespace myelin::cli
