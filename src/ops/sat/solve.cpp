// The search, in rounds, each of which takes all walkers on by the same number of flips, a batch of
// them at a time. A path does not depend on where it is cut, and the winner is chosen by its number
// of flips, so the length of a round may follow the clock.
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

detail::SatPace pace_for(const Context& context, const SatFormula& formula) {
  constexpr std::size_t kBlocksAMultiprocessor = 32;
  const bool is_gpu = context.backend() == Backend::Cuda;
  const std::size_t places = std::max<std::size_t>(context.capabilities().processors, 1) *
                             (is_gpu ? kBlocksAMultiprocessor : 1);
  const int log_steps_a_second = is_gpu ? 26 : context.backend() == Backend::Cpu ? 29 : 20;
  return {SatFormulaAccess::work(formula),
          ops::SatWorkspace::of(SatFormulaAccess::lists(formula), places).slots,
          std::size_t{1} << log_steps_a_second};
}

/// The lowest point of any path so far. Copying an assignment at each new low would cost a pass
/// over it, so this keeps the way there: an earlier assignment, and the flips that follow.
struct Record {
  std::int32_t score = std::numeric_limits<std::int32_t>::max();
  std::size_t walker = 0;
  std::vector<std::uint32_t> start;
  SatFlips flips;

  std::uint64_t walker_flips() const { return flips.first + flips.count; }
};

class Search {
 public:
  Search(const Context& context, const Cnf& cnf, const SatOptions& options)
      : context_(context),
        formula_(context, cnf),
        walkers_{options.walkers != 0 ? options.walkers : sat_default_walkers(cnf), options.seed,
                 options.first_walker},
        from_(context.allocate<std::uint32_t>(
            detail::assignment_words(kSolve, cnf.variables, walkers_.count, walkers_.first))),
        to_(context.allocate<std::uint32_t>(from_.size())),
        scores_(context.allocate<std::int32_t>(walkers_.count)),
        lowest_scores_(context.allocate<std::int32_t>(walkers_.count)),
        lowest_flips_(context.allocate<std::uint32_t>(walkers_.count)),
        stream_(context.create_stream()) {}

  const SatFormula& formula() const { return formula_; }
  std::size_t walkers() const { return walkers_.count; }
  const Record& record() const { return record_; }

  /// Takes `count` walkers through a round, from fresh assignments if there is an `attempt`. The
  /// batches of a round must come in order.
  void run_batch(std::size_t first, std::size_t count, const SatFlips& flips,
                 std::optional<std::uint32_t> attempt) {
    const SatWalkers batch{count, walkers_.seed, walkers_.first + first};
    if (attempt) sat_initialize(stream_, formula_.variables(), batch, *attempt, rows(from_, batch));
    sat_step(stream_, formula_, batch, flips, rows(from_, batch),
             {rows(to_, batch), scores_, lowest_scores_, lowest_flips_});
    update_record(batch, flips);
  }

  void end_round() { std::swap(from_, to_); }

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

  View<std::uint32_t> rows(Buffer<std::uint32_t>& all, const SatWalkers& some) const {
    const std::size_t words = sat_words(formula_.variables());
    return all.view().subview((some.first - walkers_.first) * words, some.count * words);
  }

  void update_record(const SatWalkers& batch, SatFlips flips) {
    const auto scores = download(lowest_scores_.view().subview(0, batch.count));
    // An equal score can only beat a record that an earlier batch of this round has set.
    const std::int32_t least = std::ranges::min(scores);
    if (std::pair(least, flips.first) >= std::pair(record_.score, record_.walker_flips())) return;
    const auto after = download(lowest_flips_.view().subview(0, batch.count));
    std::size_t best = 0;
    for (std::size_t i = 1; i < scores.size(); ++i)
      if (std::pair(scores[i], after[i]) < std::pair(scores[best], after[best])) best = i;
    flips.count = after[best];
    if (least == record_.score && flips.first + flips.count >= record_.walker_flips()) return;
    const SatWalkers walker{1, batch.seed, batch.first + best};
    // A walker stays at a model, so that needs no replay.
    record_ = {least, walker.first, download(rows(least == 0 ? to_ : from_, walker)), flips};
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

/// Runs a search to one of its ends.
class Rounds {
 public:
  Rounds(Search& search, const detail::SatPace& pace, const SatOptions& options,
         Clock::time_point began)
      : search_(search), pace_(pace), options_(options), began_(began) {}

  const SatProgress& progress() const { return progress_; }

  SatEnd run(bool has_empty_clause) {
    run_round(0, 0);
    if (has_empty_clause) return SatEnd::EmptyClause;
    // Again, since a first launch also loads the kernel and allocates, which the pace must not
    // count.
    if (!is_solved() && !stop_) run_round(0, std::nullopt);
    const std::uint64_t period = options_.restart_flips != 0 ? options_.restart_flips : UINT64_MAX;
    while (!is_solved() && !stop_ && progress_.flips != options_.max_flips && may_go_on()) {
      const std::uint64_t made = progress_.flips;
      const auto count = static_cast<std::uint32_t>(
          std::min<std::uint64_t>({pace_.flips(options_.max_seconds - progress_.seconds),
                                   options_.max_flips - made, period - made % period}));
      const auto attempt = static_cast<std::uint32_t>(made / period);
      run_round(count, made != 0 && made % period == 0 ? std::optional(attempt) : std::nullopt);
    }
    return is_solved() ? SatEnd::Solved : stop_.value_or(SatEnd::FlipLimit);
  }

 private:
  bool is_solved() const { return search_.record().score == 0; }

  bool may_go_on() {
    if (progress_.seconds >= options_.max_seconds) {
      stop_ = SatEnd::TimeLimit;
    } else if (options_.progress && !options_.progress(progress_)) {
      stop_ = SatEnd::Stopped;
    }
    return !stop_;
  }

  void run_round(std::uint32_t count, std::optional<std::uint32_t> attempt) {
    SatFlips flips{count, progress_.flips, options_.rule};
    double seconds = 0;
    for (std::size_t first = 0; first < search_.walkers();) {
      if (first != 0 && !may_go_on()) return;
      const Clock::time_point start = Clock::now();
      const std::size_t batch = std::min(pace_.batch(flips.count), search_.walkers() - first);
      search_.run_batch(first, batch, flips, attempt);
      first += batch;
      seconds += seconds_since(start);
      progress_.fewest_false_clauses = static_cast<std::size_t>(search_.record().score);
      progress_.seconds = seconds_since(began_);
      // The walkers that follow can win only with fewer flips.
      if (is_solved()) flips.count = search_.record().flips.count;
      if (is_solved() && flips.count == 0) break;
    }
    search_.end_round();
    pace_.note_round(count, seconds);
    progress_.flips += flips.count;
  }

  Search& search_;
  detail::SatPace pace_;
  const SatOptions& options_;
  Clock::time_point began_;
  SatProgress progress_;
  std::optional<SatEnd> stop_;
};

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
  Rounds rounds(search, pace_for(context, search.formula()), options, began);
  const SatEnd end = rounds.run(has_empty_clause(cnf));
  const SatProgress& progress = rounds.progress();

  const Record& record = search.record();
  std::vector<std::uint8_t> values = search.best_values();
  const std::size_t false_clauses = sat_false_clauses(cnf, values);
  if (false_clauses != progress.fewest_false_clauses) {
    throw Error(Error::Kind::Launch, std::nullopt,
                detail::concat(kSolve, ": the backend counted ", record.score,
                               " false clauses, but its assignment has ", false_clauses));
  }
  const std::uint64_t restarts =
      options.restart_flips != 0 ? record.flips.first / options.restart_flips : 0;
  return {end,      std::move(values), false_clauses, record.walker, record.walker_flips(),
          progress, restarts};
}

}  // namespace myelin
