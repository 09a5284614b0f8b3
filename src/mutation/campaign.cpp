#include "mutation/campaign.hpp"

#include <algorithm>
#include <set>

#include <myelin/oracle/inputs.hpp>

#include "formats/text.hpp"
#include "mutation/cache.hpp"
#include "mutation/journal.hpp"
#include "mutation/suite.hpp"
#include "mutation/workers.hpp"
#include "runtime/access.hpp"

namespace myelin::mutation {
namespace {

using verify::Op;
/// Into the catalog's mutants.
using Indices = std::vector<std::size_t>;

template <class Range, class T>
bool contains(const Range& range, const T& value) {
  return std::ranges::find(range, value) != range.end();
}

class Campaign {
 public:
  Campaign(const Context& context, const verify::OpList& list, const Plan& plan)
      : context_(context),
        list_(list),
        plan_(plan),
        ops_(list.select(plan.names)),
        mutator_(detail::Access::device(context).simulator()->mutator()),
        catalog_(std::make_shared<Catalog>(mutator_.survey())),
        fixtures_(read_fixtures(plan.fixture_folders)),
        suite_(context) {
    if (plan.cache) cache_.emplace(*plan.cache);
  }

  Results run() {
    if (plan_.resume) journal_.emplace(*plan_.resume);
    Indices chosen = named_mutants();
    if (!chosen.empty()) reaches_ = record(ops_);
    if (!chosen.empty() && plan_.usual) widen_to_gate_cases();
    if (!covers_all_kernels()) {
      std::erase_if(chosen, [&](std::size_t index) { return ops_of(index).empty(); });
    }
    Results results{catalog_, ops_, plan_.usual, chosen.size()};
    chosen = shard_of(sample_of(chosen));

    // A survivor gets the cases of the ops that were not named too, so that the names change
    // which mutants are tried, but not which survive.
    std::vector<const Op*> others = relatives();
    const Indices survivors = judge(resume(chosen), !others.empty());
    if (!survivors.empty()) {
      record(others);
      judge(survivors, false);
    }

    for (const std::size_t index : chosen) results.results.push_back(result_of(index));
    results.stale_waivers = stale_waivers(results);
    return results;
  }

  LinesReached reach() {
    reaches_ = record(ops_);
    LinesReached reached{catalog_};
    const std::vector<CodeLine>& lines = catalog_->lines();
    std::set<std::string> all_files;
    for (std::size_t op = 0; op < ops_.size(); ++op) {
      std::set<std::string> files;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (holds(reaches_[op].lines, i)) files.insert(lines[i].file->name);
      }
      reached.files.emplace_back(ops_[op]->name, std::vector(files.begin(), files.end()));
      all_files.merge(files);
    }
    const bool in_any_file = covers_all_kernels();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (!all_files.contains(lines[i].file->name)) {
        reached.unrun_files.insert(lines[i].file->name);
        if (!in_any_file) continue;
      }
      ++reached.lines;
      if (std::ranges::none_of(reaches_, [i](const Reach& each) { return holds(each.lines, i); }))
        reached.unreached.push_back(lines[i]);
    }
    return reached;
  }

 private:
  const std::string& id_of(std::size_t index) const { return catalog_->mutants()[index].id; }
  bool exists(const std::string& id) const {
    return std::ranges::find(catalog_->mutants(), id, &Mutant::id) != catalog_->mutants().end();
  }
  /// A mutant that is asked for by id gets the whole trial, waived or not.
  bool is_brief(std::size_t index) const {
    return plan_.ids.empty() && plan_.waivers.contains(id_of(index));
  }

  /// Then a kernel that no op launches is a finding, and its mutants survive.
  bool covers_all_kernels() const {
    return ops_.size() == list_.ops().size() &&
           std::ranges::all_of(verify::OpList::built_in().ops(), [&](const Op& own) {
             return std::ranges::find(ops_, own.name, &Op::name) != ops_.end();
           });
  }

  std::vector<const Op*> relatives() const {
    std::vector<const Op*> others;
    for (const Op& op : list_.ops()) {
      if (!contains(ops_, &op) && std::ranges::find(ops_, op.family, &Op::family) != ops_.end())
        others.push_back(&op);
    }
    return others;
  }

  std::vector<const Op*> ops_of(std::size_t index) const {
    std::vector<const Op*> ops;
    for (std::size_t op = 0; op < reaches_.size(); ++op) {
      if (holds(reaches_[op].launched, index)) ops.push_back(ops_[op]);
    }
    return ops;
  }

  std::vector<std::vector<Case>> cases_of(const std::vector<const Op*>& ops, bool usual) const {
    std::vector<std::vector<Case>> cases;
    cases.reserve(ops.size());
    for (const Op* op : ops)
      cases.push_back(usual ? usual_cases(*op) : gate_cases(*op, plan_.cases, fixtures_));
    return cases;
  }

  /// For each op's cases: from the cache, or from a worker, or else from this process.
  std::vector<Record> trace(const std::vector<std::vector<Case>>& cases, const char* stage) const {
    const std::size_t flags = std::max(catalog_->mutants().size(), catalog_->lines().size());
    std::vector<Record> records(cases.size());
    std::set<std::size_t> missing;
    for (std::size_t op = 0; op < cases.size(); ++op) missing.insert(op);
    const auto take = [&](std::size_t op, const std::string& bytes) {
      std::optional<Record> record = decode_record(bytes, cases[op].size(), flags);
      if (!record) return false;
      records[op] = std::move(*record);
      missing.erase(op);
      return true;
    };
    const auto work = [&](std::size_t op) { return encode(suite_.trace(cases[op])); };
    for (std::size_t op = 0; cache_ && op < cases.size(); ++op) {
      if (const auto kept = cache_->find(cases[op])) take(op, *kept);
    }

    const std::size_t total = missing.size();
    const auto done = [&](std::size_t op, const std::string& bytes) {
      if (!take(op, bytes)) throw std::logic_error("a record cannot be read back");
      if (cache_) cache_->keep(cases[op], bytes);
      plan_.progress(stage, total - missing.size(), total);
    };
    plan_.progress(stage, 0, total);
    if (plan_.jobs > 1 && total > 1)
      try_in_workers({missing.begin(), missing.end()}, plan_.jobs, work, done);
    // If a worker has failed, the first op that does so throws here, whichever worker was quicker.
    while (!missing.empty()) done(*missing.begin(), work(*missing.begin()));
    return records;
  }

  std::vector<Reach> record(const std::vector<const Op*>& ops) {
    std::vector<std::vector<Case>> cases = cases_of(ops, plan_.usual);
    std::vector<Record> records = trace(cases, "ops without a mutant");
    std::vector<Reach> reaches;
    for (std::size_t op = 0; op < ops.size(); ++op) {
      suite_.add(std::move(cases[op]), std::move(records[op].probes));
      reaches.push_back(std::move(records[op].reach));
    }
    return reaches;
  }

  /// The usual test launches fewer kernels, but must meet the same mutants to be compared.
  void widen_to_gate_cases() {
    std::vector<Record> records = trace(cases_of(ops_, false), "ops searched for their kernels");
    for (std::size_t op = 0; op < ops_.size(); ++op) reaches_[op] = std::move(records[op].reach);
  }

  Indices named_mutants() const {
    for (const std::string& id : plan_.ids) {
      if (!exists(id)) throw std::invalid_argument("there is no mutant " + formats::printable(id));
    }
    Indices chosen;
    for (std::size_t index = 0; index < catalog_->mutants().size(); ++index) {
      const Mutant& mutant = catalog_->mutants()[index];
      const auto is_at = [&](std::uint64_t line) {
        return contains(plan_.files, std::pair(mutant.file->path, line));
      };
      if ((plan_.ids.empty() || contains(plan_.ids, mutant.id)) &&
          (plan_.files.empty() || is_at(0) || is_at(mutant.line))) {
        chosen.push_back(index);
      }
    }
    return chosen;
  }

  /// By the ids, so that most of a sample stays when other mutants come and go.
  Indices sample_of(Indices chosen) const {
    if (!plan_.sample || *plan_.sample >= chosen.size()) return chosen;
    const std::uint64_t salt = oracle::Random(plan_.sample_seed).next();
    std::ranges::sort(chosen, {}, [&](std::size_t index) {
      return oracle::Random(Hash().add(id_of(index)).value() ^ salt).next();
    });
    chosen.resize(*plan_.sample);
    std::ranges::sort(chosen);
    return chosen;
  }

  Indices shard_of(const Indices& chosen) const {
    Indices share;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (i % plan_.shards == plan_.shard) share.push_back(chosen[i]);
    }
    return share;
  }

  std::string fingerprint() const {
    Hash hash = suite_.fingerprint();
    for (std::size_t index = 0; index < catalog_->mutants().size(); ++index) {
      // A sum, since modules come in no fixed order.
      std::uint64_t code = 0;
      for (const auto& change : mutator_.changes(index)) code += Hash().add(change.before).value();
      hash.add(concat(id_of(index), ' ', code));
    }
    return hash.hex(16);
  }

  /// Takes what the resume file knows, and returns the rest.
  Indices resume(Indices chosen) {
    if (!journal_) return chosen;
    const std::map<std::string, Verdict>& known = journal_->resume(fingerprint());
    std::erase_if(chosen, [&](std::size_t index) {
      const auto found = known.find(id_of(index));
      if (found == known.end()) return false;
      if (found->second.outcome == Outcome::SurvivedBriefly && !is_brief(index)) return false;
      verdicts_[index] = found->second;
      return true;
    });
    return chosen;
  }

  /// With `again`, returns the survivors that are not waived, and leaves their verdicts open.
  Indices judge(const Indices& indices, bool again) {
    Indices open;
    std::size_t count = 0;
    const auto done = [&](std::size_t index, const Verdict& verdict) {
      plan_.progress("mutants", ++count, indices.size());
      if (again && !verdict.killed() && !is_brief(index)) return open.push_back(index);
      verdicts_[index] = verdict;
      if (journal_) journal_->add(id_of(index), verdict);
    };
    Indices reached;
    for (const std::size_t index : indices) {
      suite_.reaches(index) ? reached.push_back(index) : done(index, {Outcome::Unreached});
    }
    const auto trial = [&](std::size_t index) { return suite_.judge(index, is_brief(index)); };
    judge_in_workers(reached, plan_.jobs, trial, done);
    return open;
  }

  Result result_of(std::size_t index) {
    Result result{&catalog_->mutants()[index], verdicts_.at(index), {}, ops_of(index)};
    const bool survived = !result.verdict.killed();
    if (survived || !plan_.ids.empty()) result.changes = mutator_.changes(index);
    if (survived && plan_.waivers.contains(id_of(index)))
      result.waiver = plan_.waivers.at(id_of(index));
    return result;
  }

  std::vector<StaleWaiver> stale_waivers(const Results& results) const {
    std::vector<StaleWaiver> stale;
    for (const auto& waiver : plan_.waivers) {
      if (!exists(waiver.first)) stale.push_back({waiver.first, "this build has no such mutant"});
    }
    for (const Result& result : results.results) {
      if (result.verdict.killed() && plan_.waivers.contains(result.mutant->id))
        stale.push_back({result.mutant->id, "it is killed by " + result.verdict.killer});
    }
    return stale;
  }

  const Context& context_;
  const verify::OpList& list_;
  const Plan& plan_;
  std::vector<const Op*> ops_;
  detail::Mutator& mutator_;
  std::shared_ptr<const Catalog> catalog_;
  std::vector<Fixture> fixtures_;
  Suite suite_;
  /// For each of ops_.
  std::vector<Reach> reaches_;
  std::optional<Cache> cache_;
  std::optional<Journal> journal_;
  std::map<std::size_t, Verdict> verdicts_;
};

}  // namespace

Results run_campaign(const Context& context, const verify::OpList& list, const Plan& plan) {
  return Campaign(context, list, plan).run();
}

LinesReached measure_reach(const Context& context, const verify::OpList& list, const Plan& plan) {
  return Campaign(context, list, plan).reach();
}

}  // namespace myelin::mutation
