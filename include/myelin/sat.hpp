// Local search for SAT: a solver, and the steps that it is made of. <myelin/oracle/sat.hpp> says
// which bits come out.
//
// With a Context an op takes host spans and returns when it is done. With a Stream it takes device
// views and queues the work. Assignments are rows of sat_words(variables) words, one a walker. A
// buffer may be longer than needed, and its tail is left alone. A short buffer, an output that
// overlaps another argument, or no walkers throws an Error of kind InvalidInput before any work
// begins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include <myelin/context.hpp>
#include <myelin/sat_types.hpp>

namespace myelin {

struct SatProgress {
  /// What every walker has made so far.
  std::uint64_t flips = 0;
  std::size_t fewest_false_clauses = 0;
  double seconds = 0;
};

struct SatOptions {
  std::uint64_t seed = 0;
  /// 0 means sat_default_walkers.
  std::size_t walkers = 0;
  SatRule rule = SatRule::ProbSat;
  /// Of each walker, over all its restarts.
  std::uint64_t max_flips = std::numeric_limits<std::uint64_t>::max();
  /// A walker starts afresh after every so many flips. 0 means never.
  std::uint64_t restart_flips = 0;
  /// Looked at between calls of sat_step. Infinity sets no limit.
  double max_seconds = 60;
  /// Called between those too, on the calling thread. Return false to stop.
  std::function<bool(const SatProgress&)> progress = {};
  /// The number of the first walker, so that several devices can each take some of one seed's.
  std::size_t first_walker = 0;
};

/// Why a search ended. None of these is a proof that there is no model, but an empty clause is.
enum class SatEnd { Solved, FlipLimit, TimeLimit, Stopped, EmptyClause };

struct SatResult {
  SatEnd end = SatEnd::Stopped;
  /// The best assignment that any walker passed: 0 or 1 for each variable.
  std::vector<std::uint8_t> values;
  /// Recounted on the host from the formula as given. 0 just if the end is Solved.
  std::size_t false_clauses = 0;
  /// Who found it, and after how many flips.
  std::size_t walker = 0;
  std::uint64_t walker_flips = 0;
  /// How far the search went. Unlike the above, this depends on timing.
  SatProgress progress;
  /// How often that walker had started afresh. On a tie of flips, the fewer restarts win.
  std::uint64_t walker_restarts = 0;
};

/// The model is that of the walker which needs the fewest flips, the lowest on a tie. So it depends
/// on the formula, seed, walkers, rule and restarts, and not on the backend or on timing. But a
/// search that is stopped, or runs out of time, just as it has a model gives that one.
SatResult sat_solve(const Context& context, const Cnf& cnf, const SatOptions& options = {});

/// Counts on the host, from the formula as given. A value other than 0 is true.
std::size_t sat_false_clauses(const Cnf& cnf, std::span<const std::uint8_t> values);

/// From 4 to 4,096, by the formula's size alone.
std::size_t sat_default_walkers(const Cnf& cnf);

/// A formula on a device, with its occurrence lists. It never changes, so any streams and threads
/// of its context may share it. Copies share the memory.
class SatFormula {
 public:
  /// Refuses a literal out of range, and a last clause with no 0. Ready on return.
  SatFormula(const Context& context, const Cnf& cnf);
  // Moving copies, so that no formula is ever empty.
  SatFormula(const SatFormula&) = default;
  SatFormula& operator=(const SatFormula&) = default;
  ~SatFormula() = default;

  std::size_t variables() const;
  std::size_t clauses() const;

 private:
  friend struct SatFormulaAccess;
  struct Lists;

  std::shared_ptr<const Lists> lists_;
};

/// Random assignments, others for each `attempt`. The bits past the last variable are 0.
std::vector<std::uint32_t> sat_initialize(const Context& context, std::size_t variables,
                                          const SatWalkers& walkers, std::uint32_t attempt = 0);
void sat_initialize(Stream& stream, std::size_t variables, const SatWalkers& walkers,
                    std::uint32_t attempt, View<std::uint32_t> assignments);

/// The parts of a SatWalk on the device.
struct SatWalkViews {
  View<std::uint32_t> assignments;
  View<std::int32_t> scores;
  View<std::int32_t> lowest_scores;
  View<std::uint32_t> lowest_flips;
};

/// Takes each walker on from its assignment in `from`, until the flips are made or it has a model.
/// A path is the same however it is cut into calls. `to.assignments` may be `from`.
SatWalk sat_step(const Context& context, const SatFormula& formula, const SatWalkers& walkers,
                 const SatFlips& flips, std::span<const std::uint32_t> from);
void sat_step(Stream& stream, const SatFormula& formula, const SatWalkers& walkers,
              const SatFlips& flips, View<const std::uint32_t> from, const SatWalkViews& to);

/// Counts each walker's false clauses. Unless it is empty, flags[walkers x clauses] gets 1 for a
/// true clause and 0 for a false one.
std::vector<std::int32_t> sat_scores(const Context& context, const SatFormula& formula,
                                     std::span<const std::uint32_t> assignments,
                                     std::size_t walkers);
void sat_scores(Stream& stream, const SatFormula& formula, View<const std::uint32_t> assignments,
                std::size_t walkers, View<std::int32_t> scores, View<std::uint8_t> flags = {});

/// 1 for each score that is 0. There may be none.
std::vector<std::uint8_t> sat_check(const Context& context, std::span<const std::int32_t> scores);
void sat_check(Stream& stream, View<const std::int32_t> scores, View<std::uint8_t> solved);

/// The least of the scores, and the lowest index that has it.
SatBest sat_best(const Context& context, std::span<const std::int32_t> scores);
void sat_best(Stream& stream, View<const std::int32_t> scores, View<std::int32_t> score,
              View<std::int32_t> walker);

/// Row `walker` as 0 or 1 for each variable. An index out of range is refused on the host. On a
/// stream, where it lies in device memory, it gives kSatNoValue throughout.
std::vector<std::uint8_t> sat_extract(const Context& context,
                                      std::span<const std::uint32_t> assignments,
                                      std::size_t variables, std::size_t walkers,
                                      std::size_t walker);
void sat_extract(Stream& stream, View<const std::uint32_t> assignments, std::size_t variables,
                 std::size_t walkers, View<const std::int32_t> walker, View<std::uint8_t> values);

/// Enough workspace for sat_step with up to so many walkers, on any backend. It stops growing at
/// 2,048 walkers, and at 1 GiB unless one walker needs more. The other ops need none.
std::size_t sat_workspace_bytes(const SatFormula& formula, std::size_t walkers);

}  // namespace myelin
