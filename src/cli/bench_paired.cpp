#include "cli/bench_paired.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <random>

#include "cli/bench_child.hpp"
#include "cli/bench_measure.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using budget::Judgement;
using budget::Manifest;
using budget::Verdict;
using detail::concat;

enum Side : std::uint8_t { Base, Change };

/// A worker's "wrong", which ends the row.
struct WrongOutput : std::runtime_error {
  WrongOutput(Side whose, const std::string& how) : std::runtime_error(how), side(whose) {}
  Side side;
};

/// One process of each build. Only one at a time has the device while times are taken.
class Workers {
 public:
  Workers(const std::array<std::string, 2>& programs, const std::string& backend)
      : programs_(programs),
        children_{start(programs[Base], backend), start(programs[Change], backend)} {
    offers_ = {manifest_from(Base, receive(Base)), manifest_from(Change, receive(Change))};
  }

  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Both close their devices at once.
  ~Workers() {
    for (const LineChild& child : children_) child.hang_up();
  }

  /// The device and the names of the rows.
  const std::array<Manifest, 2>& offers() const { return offers_; }

  std::array<Manifest, 2> load(const std::string& name) {
    const auto replies = ask_both("load " + name, "load " + name);
    return {manifest_from(Base, replies[Base]), manifest_from(Change, replies[Change])};
  }

  /// Checks both outputs, and gives how many calls to time at once.
  std::size_t rehearse() {
    ask_both(place(), place());
    std::array<std::size_t, 2> calls{};
    for (const Side side : {Base, Change})
      calls[side] = calls_per_stretch(time(side, calls_per_stretch(time(side, 1))));
    ask_both("check", "check");
    return calls[Base];
  }

  /// The change's time over the base's.
  double round(std::size_t calls) {
    // ABBA cancels a steady drift, and the coin toss whatever favours a place in that order.
    const Side outer = random_() % 2 == 0 ? Base : Change;
    const Side inner = outer == Base ? Change : Base;
    std::array<double, 2> total{};
    for (const Side side : {outer, inner, inner, outer}) {
      // One side's buffers at a time. With both on an H100, those that were written last keep
      // their place in L2, and are up to a tenth faster for it.
      ask(side, place());
      total[side] += time(side, calls);
      ask(side, "drop");
    }
    return total[Change] / total[Base];
  }

 private:
  static LineChild start(const std::string& program, const std::string& backend) {
    return {{program, "bench", "--backend", backend, "--worker", std::string(kWorkerProtocol)},
            LineChild::Errors::Shown};
  }

  std::string place() {
    // Up to 32 of a GPU's pages.
    return concat("place ", (1 + random_() % 32) << 21);
  }

  [[noreturn]] void give_up(Side side, const std::string& why) const {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                concat(side == Base ? "the base" : "this build", " (",
                       std::filesystem::path(programs_[side]).filename().string(),
                       ") cannot be timed: ", why));
  }

  std::string receive(Side side) {
    const std::optional<std::string> line = children_[side].receive();
    if (!line) give_up(side, "`bench --worker` gave no answer");
    if (line->starts_with("wrong ")) throw WrongOutput(side, line->substr(line->find(' ') + 1));
    if (*line != "ok" && !line->starts_with("ok "))
      give_up(side, "`bench --worker` answered " + formats::in_quotes(*line));
    return line->substr(2);
  }

  std::string ask(Side side, const std::string& request) {
    children_[side].send(request);
    return receive(side);
  }

  std::array<std::string, 2> ask_both(const std::string& of_base, const std::string& of_change) {
    children_[Base].send(of_base);
    children_[Change].send(of_change);
    // The change first: that it is wrong matters more than that the base was.
    std::string change = receive(Change);
    return {receive(Base), std::move(change)};
  }

  Manifest manifest_from(Side side, const std::string& reply) const {
    try {
      return budget::parse_manifest(reply);
    } catch (const std::invalid_argument& error) {
      give_up(side, error.what());
    }
  }

  double time(Side side, std::size_t calls) {
    const std::string reply = ask(side, concat("time ", calls));
    const double microseconds = std::strtod(reply.c_str(), nullptr);
    if (!(microseconds > 0)) give_up(side, "it gave the time " + formats::in_quotes(reply));
    return microseconds;
  }

  std::array<std::string, 2> programs_;
  std::array<LineChild, 2> children_;
  std::array<Manifest, 2> offers_;
  std::mt19937_64 random_{std::random_device()()};
};

/// A row that both builds have, as long as it has no verdict.
struct Trial {
  Judgement* judgement;
  std::vector<double> ratios = {};
  std::size_t calls = 0;
};

/// With no samples yet, "too few samples" means that nothing else stands in the way.
bool needs_samples(const Judgement& judgement) {
  return judgement.verdict == Verdict::InsufficientSamples || judgement.verdict == Verdict::Noisy;
}

/// The workers, started when they are needed and replaced as often as is affordable: whatever
/// favours one process over the other, such as where its code lies, then goes with them.
class Bench {
 public:
  Bench(const std::string& base_program, Backend backend)
      : programs_{base_program, std::filesystem::read_symlink("/proc/self/exe")},
        backend_(backend) {}

  Workers& workers() {
    return workers_ ? *workers_ : workers_.emplace(programs_, std::string(to_string(backend_)));
  }
  void replace_workers() { workers_.reset(); }

  Judgement look_at(Trial& trial, std::size_t rounds, double budget_percent) {
    const budget::Row row{trial.judgement->name, trial.judgement->op};
    try {
      for (bool loaded = false; trial.ratios.size() < rounds; loaded = workers_.has_value()) {
        if (!loaded) {
          const std::array<Manifest, 2> inputs = workers().load(row.name);
          Judgement obstacle = budget::compare(inputs[Base], inputs[Change], {}).at(0);
          if (!needs_samples(obstacle)) return obstacle;
        }
        if (trial.calls == 0) trial.calls = workers().rehearse();
        trial.ratios.push_back(workers().round(trial.calls));
        // Opening a GPU takes far longer than a round.
        if (backend_ == Backend::Cpu) replace_workers();
      }
    } catch (const WrongOutput& wrong) {
      // After some errors a GPU fails every later call of the process.
      replace_workers();
      if (wrong.side == Change) return {row.name, row.op, Verdict::Wrong, wrong.what()};
      return {row.name, row.op, Verdict::Incomparable,
              concat("the base's output was wrong: ", wrong.what())};
    }
    return budget::judge_pairs(row, trial.ratios, budget_percent);
  }

 private:
  std::array<std::string, 2> programs_;
  Backend backend_;
  std::optional<Workers> workers_;
};

}  // namespace

std::vector<Judgement> compare_paired(const Common& common, const std::string& base_program,
                                      const std::vector<std::string>& ops, double budget_percent) {
  // This process keeps off the GPU, unless it must find out whether there is one.
  const std::optional<Backend> named = common.named_backend();
  Bench bench(base_program, named ? *named : common.open_context().backend());

  std::array<Manifest, 2> offers = bench.workers().offers();
  for (Manifest& offer : offers) keep_ops(offer, ops);
  std::vector<Judgement> judgements = budget::compare(offers[Base], offers[Change], {});
  std::vector<Trial> trials;
  trials.reserve(judgements.size());
  for (Judgement& judgement : judgements) trials.push_back({&judgement});

  for (const std::size_t rounds : budget::kLooks) {
    for (Trial& trial : trials) {
      Judgement& judgement = *trial.judgement;
      if (!needs_samples(judgement)) continue;
      note(concat(judgement.name, ": ", rounds, " rounds"));
      judgement = bench.look_at(trial, rounds, budget_percent);
    }
    bench.replace_workers();
  }
  return judgements;
}

}  // namespace myelin::cli
