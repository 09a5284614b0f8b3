// The ranks walk at their own pace and swap news as they go. None stops before it has made more
// flips than the best model so far took, so the winner does not depend on timing.
#include "apps/sat/sharded_solve.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>

namespace myelin::apps {
namespace {

/// Where one rank's search stands. A rank without walkers is done, and behind all others.
struct News {
  bool is_done = false;
  SatEnd end = SatEnd::FlipLimit;
  std::size_t false_clauses = SIZE_MAX;
  std::uint64_t walker_flips = 0;
  std::uint64_t walker_restarts = 0;
  std::size_t walker = 0;
  std::uint64_t flips = UINT64_MAX;
};

/// Exchanges, one after another, which a search looks in on without waiting.
class Bulletin {
 public:
  explicit Bulletin(const Ranks& ranks) : ranks_(ranks) { ranks_.begin_exchange(sent_, incoming_); }

  const std::vector<News>& latest(const News& mine) {
    if (!is_over() && ranks_.is_exchanged()) {
      latest_ = incoming_;
      sent_ = mine;
      if (!is_over()) ranks_.begin_exchange(sent_, incoming_);
    }
    return latest_;
  }

  /// Waits for every rank's last news.
  std::vector<News> close(const News& last) {
    for (latest(last); !is_over(); latest(last)) Ranks::rest();
    return latest_;
  }

 private:
  /// Every rank sees this after the same exchange.
  bool is_over() const { return !latest_.empty() && std::ranges::all_of(latest_, &News::is_done); }

  const Ranks& ranks_;
  News sent_;
  std::vector<News> incoming_;
  std::vector<News> latest_;
};

/// Whether a rank whose walkers have all made so many flips has no reason to go on. At just the
/// winner's flips, some of them may yet have to start, or to start afresh.
bool is_settled(const News& other, std::uint64_t flips) {
  if (!other.is_done) return false;
  return other.end == SatEnd::Solved ? flips > other.walker_flips : other.end == SatEnd::Stopped;
}

News walk(const Context& context, const Cnf& cnf, SatOptions options, Bulletin& bulletin,
          SatResult& result) {
  bool is_stopped_here = false;
  options.progress = [&, watcher = options.progress](const SatProgress& progress) {
    is_stopped_here = watcher && !watcher(progress);
    const auto settles = [&](const News& other) { return is_settled(other, progress.flips); };
    return std::ranges::none_of(bulletin.latest({}), settles) && !is_stopped_here;
  };
  result = sat_solve(context, cnf, options);
  // Giving way to another rank must not stop a third, which may yet do better.
  const bool gave_way = result.end == SatEnd::Stopped && !is_stopped_here;
  return {true,
          gave_way ? SatEnd::FlipLimit : result.end,
          result.false_clauses,
          result.walker_flips,
          result.walker_restarts,
          result.walker,
          result.progress.flips};
}

SatEnd common_end(const std::vector<News>& all) {
  using enum SatEnd;
  for (const SatEnd end : {Solved, EmptyClause, Stopped, TimeLimit}) {
    if (std::ranges::count(all, end, &News::end) != 0) return end;
  }
  return FlipLimit;
}

}  // namespace

void share_formula(const Ranks& ranks, Cnf& cnf) {
  const auto [variables, literals] =
      ranks.exchange(std::array{cnf.variables, cnf.literals.size()}).front();
  if (ranks.is_first()) {
    for (std::size_t rank = 1; rank < ranks.size(); ++rank) ranks.send(rank, cnf.literals);
    return;
  }
  cnf = {variables, std::vector<std::int32_t>(literals)};
  ranks.receive(0, cnf.literals);
}

SatResult solve_in_shards(const Ranks& ranks, const Context& context, const Cnf& cnf,
                          const SatOptions& options) {
  SatOptions mine = options;
  const Share share = ranks.share_of(options.walkers);
  mine.first_walker += share.first;
  mine.walkers = share.count;

  Bulletin bulletin(ranks);
  SatResult result;
  const News last = share.count == 0 ? News{true} : walk(context, cnf, mine, bulletin, result);
  const std::vector<News> all = bulletin.close(last);

  const auto best = std::ranges::min_element(all, {}, [](const News& news) {
    return std::tuple(news.false_clauses, news.walker_flips, news.walker_restarts, news.walker);
  });
  const auto holder = static_cast<std::size_t>(best - all.begin());
  if (holder != 0 && ranks.rank() == holder) ranks.send(0, result.values);
  if (holder != 0 && ranks.is_first()) ranks.receive(holder, result.values);
  ranks.finish();
  if (!ranks.is_first()) return {};

  if (sat_false_clauses(cnf, result.values) != best->false_clauses) {
    throw Error(Error::Kind::Launch, std::nullopt,
                "the assignment of rank " + std::to_string(holder) + " is not what it counted");
  }
  const SatEnd end = common_end(all);
  const std::uint64_t flips =
      end == SatEnd::Solved ? best->walker_flips : std::ranges::min(all, {}, &News::flips).flips;
  return {end,
          std::move(result.values),
          best->false_clauses,
          best->walker,
          best->walker_flips,
          {flips, best->false_clauses, result.progress.seconds},
          best->walker_restarts};
}

}  // namespace myelin::apps
