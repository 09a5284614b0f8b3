#include "mutation/shader_campaign.hpp"

#include <algorithm>
#include <numeric>

#include <myelin/oracle/inputs.hpp>

#include "mutation/cases.hpp"
#include "mutation/suite.hpp"
#include "mutation/workers.hpp"
#include "runtime/webgpu_access.hpp"
#include "verify/runs.hpp"

namespace myelin::mutation {
namespace {

constexpr std::string_view kFolder = "wgsl/";
constexpr std::size_t kBriefCases = 10;

/// A driver's threads do not outlive a fork, so only workers open one.
class Bench {
 public:
  Bench() : context_(open()) {}

  const Context& context() const { return context_; }
  detail::WebGpuDevice& device() const {
    return detail::webgpu_device("mutate", detail::Access::device(context_));
  }

  std::optional<verify::Fault> check(const Case& input) const {
    for (int index = 0, variants = 0;; ++index) {
      const auto run = verify::nth_run(context_, input.arguments, input.seed, index, variants);
      if (!run) return std::nullopt;
      verify::RunResult result =
          verify::run_once(context_, *input.op, input.arguments, input.expected, *run);
      if (result.fault) return result.fault;
      variants = result.variants;
    }
  }

 private:
  static Context open() {
    const std::vector<webgpu::Adapter> adapters = webgpu::adapters();
    if (adapters.empty() || adapters.back().kind != webgpu::AdapterKind::Software) {
      throw Error(Error::Kind::Unavailable, Reason::DeviceUnavailable,
                  "mutants of WGSL need a software adapter (Debian: mesa-vulkan-drivers)");
    }
    return Context(ContextOptions{.backend = Backend::WebGpu,
                                  .device = static_cast<int>(adapters.size() - 1)});
  }

  Context context_;
};

std::vector<std::size_t> indices_to(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Runs `work` in workers. What one throws is thrown here: Unavailable as it is, and all else as a
/// BaselineFailure.
std::vector<std::string> answers_of(
    std::size_t count, std::size_t jobs,
    const std::function<std::string(const Bench&, std::size_t)>& work) {
  const auto guarded = [&](std::size_t item) -> std::string {
    try {
      return "+" + work(Bench(), item);
    } catch (const Error& error) {
      return concat(error.kind() == Error::Kind::Unavailable ? '?' : '!', error.what());
    } catch (const std::exception& error) {
      return concat('!', error.what());
    }
  };
  std::vector<std::string> answers(count, "!a case crashed with no mutant");
  try_in_workers(indices_to(count), jobs, guarded,
                 [&](std::size_t item, const std::string& text) { answers[item] = text; });
  for (std::string& answer : answers) {
    const char mark = answer[0];
    answer.erase(0, 1);
    if (mark == '?') throw Error(Error::Kind::Unavailable, std::nullopt, answer);
    if (mark == '!') throw BaselineFailure(answer);
  }
  return answers;
}

/// The text that the backend was built with, whatever the tree holds by now.
std::map<std::string, SourceFile> built_files() {
  const auto list = [](const Bench& bench, std::size_t) {
    std::string text;
    for (const auto& [path, source] : bench.device().shader_files())
      text += concat('\f', kFolder, path, '\n', source);
    return text;
  };
  const std::string text = answers_of(1, 1, list)[0];
  std::map<std::string, SourceFile> files;
  SourceFile* file = nullptr;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with('\f')) {
      const std::string name(line.substr(1));
      file = &files.emplace(name, SourceFile{name, name}).first->second;
    } else if (file != nullptr) {
      file->lines.emplace_back(line);
    }
  }
  return files;
}

bool may_run(const verify::Op& op, const std::string& file) {
  return file.starts_with("wgsl/common/") || file.starts_with(concat(kFolder, op.family, '/'));
}

std::vector<ShaderMutant> choose(const std::map<std::string, SourceFile>& files,
                                 const std::vector<const verify::Op*>& ops, const Plan& plan,
                                 std::size_t& population) {
  std::vector<ShaderMutant> mutants;
  for (const auto& [name, file] : files)
    std::ranges::move(shader_mutants(file), std::back_inserter(mutants));
  for (const std::string& id : plan.ids) {
    if (std::ranges::count(mutants, id, &ShaderMutant::id) == 0)
      throw std::invalid_argument("there is no mutant " + id);
  }
  std::erase_if(mutants, [&](const ShaderMutant& mutant) {
    const auto is_its_place = [&](const auto& place) {
      return name_in_project(place.first) == mutant.file &&
             (place.second == 0 || place.second == mutant.line);
    };
    return std::ranges::none_of(ops,
                                [&](const verify::Op* op) { return may_run(*op, mutant.file); }) ||
           (!plan.ids.empty() && std::ranges::count(plan.ids, mutant.id) == 0) ||
           (!plan.files.empty() && std::ranges::none_of(plan.files, is_its_place));
  });
  population = mutants.size();
  // By a hash of its id, so that an edit elsewhere leaves a mutant in the sample or out of it.
  std::ranges::sort(mutants, {}, [&](const ShaderMutant& mutant) {
    return oracle::Random(Hash().add(mutant.id).value() + plan.sample_seed).next();
  });
  mutants.resize(std::min(mutants.size(), plan.sample.value_or(mutants.size())));
  std::size_t place = 0;
  std::erase_if(mutants, [&](const ShaderMutant&) { return place++ % plan.shards != plan.shard; });
  return mutants;
}

/// The cases that run each file, all of which pass.
class CasesByFile {
 public:
  CasesByFile(const std::vector<const verify::Op*>& ops, const Plan& plan) {
    const auto has = [&](const Bench& bench, std::size_t) {
      std::string marks;
      for (const verify::Op* op : ops) marks += verify::has_op(bench.context(), *op) ? 'y' : 'n';
      return marks;
    };
    const std::string marks = answers_of(1, 1, has)[0];
    const std::vector<Fixture> fixtures = read_fixtures(plan.fixture_folders);
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (marks[i] == 'y') cases_.push_back(gate_cases(*ops[i], plan.cases, fixtures));
    }
    const auto trace = [&](const Bench& bench, std::size_t op) {
      std::string text;
      for (const Case& input : cases_[op]) {
        if (const auto fault = bench.check(input))
          throw BaselineFailure(input.name + " fails with no mutant: " + fault->message);
        for (const std::string& file : bench.device().take_launched_files()) text += file + ' ';
        text += ".\n";
      }
      return text;
    };
    const std::vector<std::string> traces = answers_of(cases_.size(), plan.jobs, trace);
    for (std::size_t op = 0; op < traces.size(); ++op) {
      const Case* input = cases_[op].data();
      for (std::string_view files : lines_of(traces[op])) {
        while (!files.empty()) by_file_[concat(kFolder, take_word(files))].push_back(input);
        ++input;
      }
    }
  }

  const std::vector<const Case*>& of(const std::string& file) { return by_file_[file]; }

 private:
  std::vector<std::vector<Case>> cases_;
  std::map<std::string, std::vector<const Case*>> by_file_;
};

Verdict judge(const ShaderMutant& mutant, const SourceFile& file,
              std::span<const Case* const> cases, bool is_waived) {
  if (cases.empty()) return {Outcome::Unreached};
  std::string text;
  for (std::uint32_t line = 1; line <= file.lines.size(); ++line)
    text += (line == mutant.line ? mutant.text : file.text_of(line)) + '\n';
  const Bench bench;
  bench.device().replace_shader_file(mutant.file.substr(kFolder.size()), text);
  for (const Case* input :
       cases.first(is_waived ? std::min(cases.size(), kBriefCases) : cases.size())) {
    if (const auto fault = bench.check(*input)) {
      const bool is_wrong = fault->kind == verify::Fault::Kind::Mismatch;
      return {is_wrong ? Outcome::WrongResult : Outcome::Fault, input->name, fault->message};
    }
  }
  return {is_waived ? Outcome::SurvivedBriefly : Outcome::Survived};
}

}  // namespace

ShaderResults run_shader_campaign(const verify::OpList& list, const Plan& plan) {
  const std::map<std::string, SourceFile> files = built_files();
  ShaderResults all;
  const std::vector<ShaderMutant> mutants =
      choose(files, list.select(plan.names), plan, all.population);
  std::vector<const verify::Op*> ops = list.select({});
  std::erase_if(ops, [&](const verify::Op* op) {
    return std::ranges::none_of(
        mutants, [&](const ShaderMutant& mutant) { return may_run(*op, mutant.file); });
  });
  CasesByFile reach(ops, plan);

  std::vector<Verdict> verdicts(mutants.size());
  std::size_t done = 0;
  judge_in_workers(
      indices_to(mutants.size()), plan.jobs,
      [&](std::size_t i) {
        const ShaderMutant& mutant = mutants[i];
        return judge(mutant, files.at(mutant.file), reach.of(mutant.file),
                     plan.waivers.contains(mutant.id));
      },
      [&](std::size_t i, const Verdict& verdict) {
        verdicts[i] = verdict;
        plan.progress("mutants", ++done, mutants.size());
      });
  for (std::size_t i = 0; i < mutants.size(); ++i) {
    if (verdicts[i].detail.find("compiling failed") != std::string::npos) {
      ++all.invalid;
    } else {
      all.results.push_back({mutants[i], verdicts[i], plan.waivers.contains(mutants[i].id)});
    }
  }
  std::ranges::sort(all.results, {}, [](const auto& each) {
    return std::tie(each.mutant.file, each.mutant.line, each.mutant.id);
  });
  return all;
}

}  // namespace myelin::mutation
