// Manifests: one that is read can be judged, and written and read again with the same numbers.
#include "budget/manifest.hpp"

#include "budget/verdict.hpp"
#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  const auto manifest =
      unless_refused<std::invalid_argument>([&] { return budget::parse_manifest(input); });
  if (!manifest) return;
  budget::nvcc_release(*manifest);
  for (const budget::Judgement& row : budget::compare(*manifest, *manifest, {}))
    require(row.verdict != budget::Verdict::Fail, "no row is slower than itself");

  // Redaction may give two rows one name.
  for (const budget::Row& row : manifest->rows) {
    if (budget::redact(row.name, {}) != row.name) return;
  }
  const budget::Manifest copy = budget::parse_manifest(budget::encode_manifest(*manifest, {}));
  require(copy.rows.size() == manifest->rows.size(), "the copy has every row");
  for (std::size_t i = 0; i < copy.rows.size(); ++i) {
    const budget::Row& row = manifest->rows[i];
    require(copy.rows[i].counts == row.counts && copy.rows[i].samples_us == row.samples_us,
            "the copy has the same numbers");
  }
}
