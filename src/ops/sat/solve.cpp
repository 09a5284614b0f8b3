// The search, in rounds of sat_step. A path does not depend on where it is cut, and the winner is
// chosen by its number of flips, so the length of a round may follow the clock.
#include <bit>
#include <chrono>

#include "ops/sat/formula.hpp"

namespace myelin {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kSolve = "sat_solve";

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool has_empty_clause(const Cnf& cnf) {
  std::int32_t before = 0;
  return std::ranges::any_of(cnf.literals, [&](std::int32_t literal) {
    return std::exchange(before, literal) == 0 && literal == 0;
  });
}

/// The length of the next round. A short one ends soon after a model or a call to stop. A long one
/// spreads the cost of the recount with which each begins.
class Pace {
 public:
  std::uint32_t flips() const { return flips_; }

  void note_round(std::uint32_t flips, double seconds) {
    constexpr double kLeastSeconds = 0.002;
    constexpr double kRecounts = 8;
    constexpr std::uint32_t kMostFlips = 1U << 24;
    if (flips == 0) {
      wanted_seconds_ = std::max(kLeastSeconds, kRecounts * seconds);
    } else if (flips == flips_ && seconds < wanted_seconds_) {
      flips_ = std::min(flips_ * (4 * seconds < wanted_seconds_ ? 8 : 2), kMostFlips);
    } else if (seconds > 4 * wanted_seconds_) {
      flips_ = std::max(flips_ / 2, kFewestFlips);
    }
  }

 private:
  static constexpr std::uint32_t kFewestFlips = 32;

  std::uint32_t flips_ = kFewestFlips;
  double wanted_seconds_ = 0;
};

/// The lowest point of any path so far. Copying an assignment at each new low would cost a pass
/// over it, so this keeps the way there: an earlier assignment, and the flips that follow.
struct Record {
  std::int32_t score = std::numeric_limits<std::int32_t>::max();
  std::size_t walker = 0;
  std::vector<std::uint32_t> start;
  SatFlips flips;
};

class Search {
 public:
  Search(const Context& context, const Cnf& cnf, const SatOptions& options)
      : context_(context),
        formula_(context, cnf),
        walkers_{options.walkers != 0 ? options.walkers : sat_default_walkers(cnf), options.seed},
        from_(context.allocate<std::uint32_t>(
            detail::assignment_words(kSolve, cnf.variables, walkers_.count))),
        to_(context.allocate<std::uint32_t>(from_.size())),
        scores_(context.allocate<std::int32_t>(walkers_.count)),
        lowest_scores_(context.allocate<std::int32_t>(walkers_.count)),
        lowest_flips_(context.allocate<std::uint32_t>(walkers_.count)),
        stream_(context.create_stream()) {}

  const Record& record() const { return record_; }

  void start(std::uint32_t attempt) {
    sat_initialize(stream_, formula_.variables(), walkers_, attempt, from_);
    stream_.synchronize();
  }

  void run_round(const SatFlips& flips) {
    sat_step(stream_, formula_, walkers_, flips, from_,
             {to_, scores_, lowest_scores_, lowest_flips_});
    const std::vector<std::int32_t> scores = download(lowest_scores_.view());
    if (std::ranges::min(scores) < record_.score) set_record(scores, flips);
    std::swap(from_, to_);
  }

  std::vector<std::uint8_t> best_values() const {
    const SatWalk walk = sat_step(context_, formula_, {1, walkers_.seed, record_.walker},
                                  record_.score == 0 ? SatFlips{0} : record_.flips, record_.start);
    return sat_extract(context_, walk.assignments, formula_.variables(), 1, 0);
  }

 private:
  template <class T>
  std::vector<T> download(View<T> view) {
    std::vector<T> values(view.size());
    stream_.download(view, values);
    stream_.synchronize();
    return values;
  }

  void set_record(const std::vector<std::int32_t>& scores, SatFlips flips) {
    const std::vector<std::uint32_t> after = download(lowest_flips_.view());
    std::size_t best = 0;
    for (std::size_t i = 1; i < scores.size(); ++i)
      if (std::pair(scores[i], after[i]) < std::pair(scores[best], after[best])) best = i;
    flips.count = after[best];
    // A walker stays at a model, so that needs no replay.
    Buffer<std::uint32_t>& rows = scores[best] == 0 ? to_ : from_;
    const std::size_t words = sat_words(formula_.variables());
    record_ = {scores[best], best, download(rows.view().subview(best * words, words)), flips};
  }

  const Context& context_;
  SatFormula formula_;
  SatWalkers walkers_;
  Buffer<std::uint32_t> from_;
  Buffer<std::uint32_t> to_;
  Buffer<std::int32_t> scores_;
  Buffer<std::int32_t> lowest_scores_;
  Buffer<std::uint32_t> lowest_flips_;
  Record record_;
  // Last, so that its work ends before the buffers go.
  Stream stream_;
};

std::optional<SatEnd> reason_to_end(const SatOptions& options, const SatProgress& progress) {
  if (progress.fewest_false_clauses == 0) return SatEnd::Solved;
  if (progress.flips == options.max_flips) return SatEnd::FlipLimit;
  if (progress.seconds >= options.max_seconds) return SatEnd::TimeLimit;
  if (options.progress && !options.progress(progress)) return SatEnd::Stopped;
  return std::nullopt;
}

}  // namespace

std::size_t sat_default_walkers(const Cnf& cnf) {
  // About as many as a large GPU holds in shared memory at once, at a word for each clause and
  // variable. More would take turns there, and on a CPU they would only slow each other.
  constexpr std::size_t kResidentWords = std::size_t{6} << 20;
  const std::size_t words = std::min(cnf.variables, kMostSatVariables) + 1 +
                            static_cast<std::size_t>(std::ranges::count(cnf.literals, 0));
  return std::bit_floor(std::clamp<std::size_t>(kResidentWords / words, 4, 4096));
}

SatResult sat_solve(const Context& context, const Cnf& cnf, const SatOptions& options) {
  const detail::TraceRange range(kSolve);
  const Clock::time_point began = Clock::now();
  if (!(options.max_seconds >= 0)) detail::refuse(kSolve, ": max_seconds must be 0 or more");
  Search search(context, cnf, options);
  Pace pace;
  SatProgress progress;
  const auto run_round = [&](std::uint32_t count) {
    const Clock::time_point start = Clock::now();
    search.run_round({count, progress.flips, options.rule});
    pace.note_round(count, seconds_since(start));
    progress = {progress.flips + count, static_cast<std::size_t>(search.record().score),
                seconds_since(began)};
  };

  search.start(0);
  // Twice, since a first launch also loads the kernel and allocates, which Pace must not count.
  run_round(0);
  run_round(0);
  const std::uint64_t period = options.restart_flips != 0 ? options.restart_flips : UINT64_MAX;
  std::optional<SatEnd> end =
      has_empty_clause(cnf) ? SatEnd::EmptyClause : reason_to_end(options, progress);
  for (; !end; end = reason_to_end(options, progress)) {
    if (progress.flips != 0 && progress.flips % period == 0)
      search.start(static_cast<std::uint32_t>(progress.flips / period));
    run_round(static_cast<std::uint32_t>(std::min<std::uint64_t>(
        {pace.flips(), options.max_flips - progress.flips, period - progress.flips % period})));
  }

  const Record& record = search.record();
  std::vector<std::uint8_t> values = search.best_values();
  const std::size_t false_clauses = sat_false_clauses(cnf, values);
  if (false_clauses != progress.fewest_false_clauses) {
    throw Error(Error::Kind::Launch, std::nullopt,
                detail::concat(kSolve, ": the backend counted ", record.score,
                               " false clauses, but its assignment has ", false_clauses));
  }
  return {*end,
          std::move(values),
          false_clauses,
          record.walker,
          record.flips.first + record.flips.count,
          progress};
}

}  // namespace myelin
