#include "rig.hpp"

#include <array>
#include <span>

#include "support/catch.hpp"

namespace myelin::sim::test {
namespace {

std::string module_of(const Job& job) {
  return ".version 8.0\n.target sm_80\n.address_size 64\n" + job.declarations + R"(
.entry probe(.param .u64 out, .param .u64 scratch) {
  .reg .b32 %t, %b, %r<8>;
  .reg .b64 %out, %mine, %scratch, %d<4>;
  .reg .pred %p<4>;
  ld.param.u64 %out, [out];
  ld.param.u64 %scratch, [scratch];
  mov.u32 %t, %tid.x;
  mov.u32 %b, %ctaid.x;
  mov.u32 %r0, %ntid.x;
  mad.lo.u32 %r0, %r0, %b, %t;
  mad.wide.u32 %mine, %r0, 4, %out;
  mov.u32 %r0, 0;
)" + job.body +
         "\n  st.global.u32 [%mine], %r0;\n  ret;\n}\n";
}

}  // namespace

Result run(const Job& job) {
  Reports reports;
  Machine machine(job.config, reports);
  Kernel* kernel = machine.find_kernel(machine.load(module_of(job)), "probe");
  REQUIRE(kernel != nullptr);

  Result result;
  result.words.resize(std::size_t{job.threads} * job.blocks);
  const std::size_t bytes = result.words.size() * sizeof(std::uint32_t);
  const std::array<void*, 2> buffers = {machine.allocate(bytes), machine.allocate(256)};
  machine.fill({"fill"}, buffers[0], 0, bytes);
  const LaunchShape shape{{job.blocks},
                          job.block.value_or(Dim3{job.threads}),
                          job.dynamic_shared_bytes,
                          job.cooperative};
  result.outcome = machine.launch(*kernel, shape, std::as_bytes(std::span(buffers)), {"probe"});
  machine.copy({"copy"}, result.words.data(), buffers[0], bytes);
  for (const Report& report : reports.take()) {
    result.kinds.emplace_back(to_string(report.kind));
    result.text += to_string(report) + "\n";
  }
  return result;
}

void check_words(Job job, const std::function<std::uint32_t(std::uint32_t)>& expected) {
  Words words;
  for (std::uint32_t i = 0; i < job.threads * job.blocks; ++i) words.push_back(expected(i));
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    INFO(job.body << "\nseed " << seed);
    job.config = Config::from_seed(seed);
    job.config.checks = seed != 3;
    const Result result = run(job);
    INFO(result.text);
    REQUIRE(result.kinds.empty());
    REQUIRE(result.outcome == Outcome::Ok);
    REQUIRE(result.words == words);
  }
}

void check_report(const Job& job, Report::Kind kind, const std::string& text, Outcome outcome) {
  const Result result = run(job);
  INFO(job.body << "\n" << result.text);
  CHECK(result.kinds == Kinds{std::string(to_string(kind))});
  CHECK(result.text.find(text) != std::string::npos);
  CHECK(result.outcome == outcome);
}

}  // namespace myelin::sim::test
