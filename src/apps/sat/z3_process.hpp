#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <vector>

#include <myelin/sat_types.hpp>

#include "formats/descriptor.hpp"

namespace myelin::apps {

/// Z3 at work on one formula, in the helper program of decide.cpp. It is killed with this object.
class Z3Process {
 public:
  enum class State { Running, Satisfiable, Unsatisfiable, Failed };

  /// `fixed` is empty, or has a value that each variable must take. Throws an Error of kind
  /// Unavailable if the helper cannot be started.
  Z3Process(const std::filesystem::path& helper, const Cnf& cnf,
            const std::vector<std::uint8_t>& fixed = {});
  Z3Process(const Z3Process&) = delete;
  Z3Process& operator=(const Z3Process&) = delete;
  ~Z3Process() { stop(); }

  State poll();
  /// Until there is an answer, or `go_on` says no.
  State wait(const std::function<bool()>& go_on);
  void stop();

  /// Once the state is Satisfiable.
  const std::vector<std::uint8_t>& model() const { return model_; }

 private:
  State read_answer();

  formats::Descriptor answer_;
  std::vector<std::uint8_t> model_;
  pid_t id_ = 0;
  State state_ = State::Running;
};

}  // namespace myelin::apps
