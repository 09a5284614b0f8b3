// A forked process that answers requests. A user's code runs in one, so that a crash, a call of
// exit() or a GPU's sticky error is an answer too. The parent must not have used CUDA.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "formats/descriptor.hpp"

namespace myelin::cli {

class Worker {
 public:
  using Serve = std::function<std::string(const std::string& request)>;

  /// What the child prints goes to standard error, where it cannot be taken for a result.
  explicit Worker(const Serve& serve);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Nothing if the child ended without an answer. An exception of `serve` is thrown here, as an
  /// Error of kind Unavailable if it was one, and else as std::runtime_error.
  std::optional<std::string> ask(const std::string& request);

  /// Once ask() has returned nothing: such as "crashed (Segmentation fault)".
  std::string how_it_ended();

 private:
  formats::Descriptor socket_;
  pid_t child_ = 0;
};

}  // namespace myelin::cli
