#include "budget/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace myelin::budget {
namespace {

constexpr double kConfidence = 0.99;

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

std::string signed_percent(double ratio) {
  return concat(std::showpos, std::fixed, std::setprecision(2), 100 * (ratio - 1), '%');
}

std::string describe(const Estimate& ratio) {
  return concat(signed_percent(ratio.value), " [", signed_percent(ratio.low), ", ",
                signed_percent(ratio.high), ']');
}

std::string describe(const Fact& fact) {
  if (const auto* text = std::get_if<std::string>(&fact)) return *text;
  if (const auto* number = std::get_if<std::uint64_t>(&fact)) return std::to_string(*number);
  return "unknown";
}

Judgement judge_counts(const Row& base, const Row& row, const Limits& limits) {
  if (!std::ranges::equal(base.counts, row.counts,
                          [](const auto& a, const auto& b) { return a.first == b.first; })) {
    return {row.name, row.op, Verdict::Incomparable, "the base has other kinds of count"};
  }
  Judgement judgement{row.name, row.op};
  for (const auto& [name, now] : row.counts) {
    const std::uint64_t was = base.counts.at(name);
    if (now == was) continue;
    const auto before = static_cast<double>(was);
    if (now > was && 100 * static_cast<double>(now - was) > limits.budget_percent * before)
      judgement.verdict = Verdict::Fail;
    judgement.detail += concat(judgement.detail.empty() ? "" : ", ", name, ' ', was, " -> ", now);
    if (was != 0)
      judgement.detail += concat(" (", signed_percent(static_cast<double>(now) / before), ')');
  }
  return judgement;
}

Judgement judge_times(const Row& base, const Row& row, const Limits& limits) {
  const std::size_t needed = std::max<std::size_t>(limits.least_samples, 2);
  if (std::min(base.samples_us.size(), row.samples_us.size()) < needed) {
    return {row.name, row.op, Verdict::InsufficientSamples,
            concat(base.samples_us.size(), " and ", row.samples_us.size(),
                   " samples, but each side needs ", needed)};
  }
  const Summary before = summarize(base.samples_us);
  const Summary after = summarize(row.samples_us);
  if (before.median <= 0 || after.median <= 0)
    return {row.name, row.op, Verdict::Noisy, "too quick for the clock"};

  const Estimate delta = median_difference(base.samples_us, row.samples_us, kConfidence);
  const auto is_over = [&](double us) {
    return 100 * us > limits.budget_percent * before.median && us > limits.floor_us;
  };
  const Estimate ratio{1 + delta.value / before.median, 1 + delta.low / before.median,
                       1 + delta.high / before.median};
  Judgement judgement{
      row.name, row.op, Verdict::Pass,
      concat(std::setprecision(5), before.median, " -> ", after.median, " us, ", describe(ratio)),
      ratio};
  const double dispersion = std::max(before.dispersion, after.dispersion);
  if (is_over(delta.low)) {
    judgement.verdict = Verdict::Fail;
  } else if (dispersion > limits.most_dispersion || is_over(delta.high)) {
    judgement.verdict = Verdict::Noisy;
    judgement.detail += concat(", dispersion ", std::setprecision(2), dispersion);
  }
  return judgement;
}

Judgement judge(const Row& base, const Row& row, const Limits& limits) {
  const auto incomparable = [&](const std::string& why) {
    return Judgement{row.name, row.op, Verdict::Incomparable, why};
  };
  if (base.wrong) return incomparable("the base's output was wrong: " + *base.wrong);
  if (base.kernel_variant != row.kernel_variant)
    return incomparable("the base ran another kernel variant");
  if (base.input_dimensions != row.input_dimensions)
    return incomparable("the base's input has other dimensions");
  if (base.seed != row.seed) return incomparable("the base's input has another seed");
  const bool timed = base.counts.empty() && row.counts.empty();
  return timed ? judge_times(base, row, limits) : judge_counts(base, row, limits);
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array kNames{"pass",    "new",          "noisy", "insufficient_samples",
                              "missing", "incomparable", "fail",  "wrong"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

Verdict overall(std::span<const Judgement> rows) {
  if (rows.empty()) return Verdict::Missing;
  return std::ranges::max_element(rows, {}, &Judgement::verdict)->verdict;
}

std::string nvcc_release(const Manifest& manifest) {
  const Fact fact = manifest.fact("toolchain", "nvcc");
  const auto* version = std::get_if<std::string>(&fact);
  return version == nullptr ? "" : version->substr(0, version->find('.', version->find('.') + 1));
}

std::optional<std::string> mismatch(const Manifest& base, const Manifest& current) {
  if (base.backend != current.backend)
    return concat("the base ran on ", base.backend, ", and this on ", current.backend);
  // Counts depend on the compiler, and on no machine.
  if (current.backend == "sim") {
    const std::string theirs = nvcc_release(base);
    if (theirs == nvcc_release(current)) return std::nullopt;
    return concat("the base is of nvcc ", theirs.empty() ? "unknown" : theirs,
                  ", and this build of ", nvcc_release(current));
  }
  if (base.fact("device", "name") == Fact()) return "the base does not name its device";
  for (const char* name : {"name", "processors", "uuid"}) {
    const Fact theirs = base.fact("device", name);
    const Fact ours = current.fact("device", name);
    if (theirs != ours)
      return concat("another device: its ", name, " was ", describe(theirs), ", and is ",
                    describe(ours));
  }
  return std::nullopt;
}

std::vector<Judgement> compare(const Manifest& base, const Manifest& current,
                               const Limits& limits) {
  const std::optional<std::string> apart = mismatch(base, current);
  std::map<std::string, const Row*> unmatched;
  for (const Row& row : base.rows) unmatched[row.name] = &row;

  std::vector<Judgement> judgements;
  for (const Row& row : current.rows) {
    const auto match = unmatched.extract(row.name);
    if (row.wrong) {
      judgements.push_back({row.name, row.op, Verdict::Wrong, *row.wrong});
    } else if (apart) {
      judgements.push_back({row.name, row.op, Verdict::Incomparable, *apart});
    } else if (!match) {
      judgements.push_back({row.name, row.op, Verdict::New, "the base has no such row"});
    } else {
      judgements.push_back(judge(*match.mapped(), row, limits));
    }
  }
  if (apart && !judgements.empty()) return judgements;
  for (const auto& [name, row] : unmatched)
    judgements.push_back({name, row->op, Verdict::Missing, "only the base has this row"});
  return judgements;
}

Judgement judge_pairs(const Row& row, std::span<const double> ratios, double budget_percent) {
  if (ratios.size() < kLooks.front())
    return {row.name, row.op, Verdict::InsufficientSamples, concat(ratios.size(), " rounds")};
  if (!std::ranges::all_of(ratios, [](double ratio) { return std::isfinite(ratio) && ratio > 0; }))
    return {row.name, row.op, Verdict::Noisy, "too quick for the clock"};

  // Bonferroni's correction: each look is a chance to err, and gets its share of the 1%.
  const Estimate ratio = mean_ratio(ratios, 1 - (1 - kConfidence) / kLooks.size());
  const double allowed = 1 + budget_percent / 100;
  Verdict verdict = ratio.high <= allowed ? Verdict::Pass : Verdict::Noisy;
  // One pair of processes can be unlucky in all its rounds, so a failure needs a second pair.
  if (ratio.low > allowed && ratios.size() > kLooks.front()) verdict = Verdict::Fail;
  return {row.name, row.op, verdict, concat(describe(ratio), " in ", ratios.size(), " rounds"),
          ratio};
}

}  // namespace myelin::budget
