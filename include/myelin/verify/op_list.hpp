// The run-time list of ops. `myelin verify`, `myelin run` and the properties all walk it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <myelin/spec/violation.hpp>
#include <myelin/verify/choices.hpp>
#include <myelin/verify/harness.hpp>
#include <myelin/verify/values.hpp>

namespace myelin::verify {

struct Parameter {
  std::string name;
  std::string help;
  /// The types that an array or scalar may have, the default first. Empty for a word.
  std::vector<Dtype> dtypes = {};
  /// The ranks that it may have.
  std::vector<std::size_t> ranks = {};
  /// What stands in when it is not given.
  std::optional<Tensor> fallback = std::nullopt;
  /// What a word may be, the default first.
  std::vector<std::string> words = {};
};

/// Everyday arguments of one fixed shape, which budgets are measured on.
struct Workload {
  enum class Use {
    /// Small enough for the simulator.
    Counted,
    /// Large enough to fill a GPU.
    Timed,
  };

  /// Unique in its op. Baselines know a row by it.
  std::string name;
  Use use = Use::Counted;
  std::function<Values(std::uint64_t seed)> make;
};

/// An op's case. Its functions get arguments of the declared types and ranks. `oracle` and `run`
/// throw std::invalid_argument, or an Error of kind InvalidInput, for sizes that do not fit.
struct Op {
  std::string name;
  std::string family;
  std::string summary;
  std::vector<Parameter> parameters;

  std::function<Values(Choices&)> draw;
  std::function<Values(const Values& arguments)> oracle;
  /// Takes its buffers from the harness, and queues its work inside Harness::call.
  std::function<void(Harness&, const Values& arguments)> run;
  /// Judges the oracle's results. May be empty.
  std::function<std::optional<spec::Violation>(const Values& arguments, const Values& results)>
      spec;
  /// May be empty: budgets then fall back on drawn inputs.
  std::vector<Workload> workloads;
  /// Its results are rounded, so that `spec` judges those of the webgpu backend. Otherwise that too
  /// must give the oracle's bits.
  bool rounds = false;

  /// Fills in defaults. Throws std::invalid_argument for an argument that is missing, unknown, or
  /// of a wrong type or rank.
  Values complete(Values arguments) const;
  /// Throws std::invalid_argument, with the names that there are.
  const Parameter& parameter(std::string_view wanted) const;
};

class OpList {
 public:
  /// All of myelin's own ops. A project adds its own to a copy.
  static OpList built_in();

  /// Throws std::invalid_argument for a name that is taken.
  void add(Op op);

  const std::vector<Op>& ops() const { return ops_; }
  /// These throw std::invalid_argument for an unknown name, with the names that there are.
  const Op& at(std::string_view name) const;
  /// The ops with these names or in these families; all of them for no names.
  std::vector<const Op*> select(const std::vector<std::string>& names) const;

 private:
  std::vector<Op> ops_;
};

}  // namespace myelin::verify
