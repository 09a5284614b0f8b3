// Keeps the slow requests of each batch, sorts them, groups equal ones and adds them up. No count
// comes back to the host between the steps. Usage: resident_pipeline [BACKEND [REQUESTS]]
#include <cstdio>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

#include <myelin/primitives.hpp>
#include <myelin/recorder.hpp>

namespace {

using Word = std::uint32_t;
constexpr Word kSlowMilliseconds = 900;
/// Every time fits in so many bits, which halves the passes of the sort.
constexpr unsigned kTimeBits = 16;

bool run(const myelin::Context& context, std::size_t capacity) {
  const auto array = [&] { return context.allocate<Word>(capacity); };
  auto times = array();
  auto mask = array();
  auto slow = array();
  auto sorted = array();
  auto distinct = array();
  auto repeats = array();
  auto slow_count = context.allocate<Word>(1);
  auto distinct_count = context.allocate<Word>(1);
  auto total = context.allocate<Word>(1);

  myelin::Recorder recorder(context, {.timestamps = true});
  myelin::Stream& steps = recorder.stream();
  myelin::predicate_mask(steps, times, {myelin::Comparison::GreaterEqual, kSlowMilliseconds}, mask);
  myelin::compact(steps, times, mask, slow, slow_count);
  myelin::sort(steps, myelin::counted(slow, slow_count), sorted, kTimeBits);
  myelin::run_length_encode(steps, myelin::counted(sorted, slow_count), distinct, repeats,
                            distinct_count);
  myelin::reduce_sum(steps, myelin::counted(sorted, slow_count), total);
  myelin::CallChain chain = recorder.finish();

  myelin::Stream stream = context.create_stream();
  std::minstd_rand random(capacity);
  bool right = true;
  for (const Word longest : {1000, 500, 3000}) {
    std::vector<Word> batch(capacity);
    for (Word& time : batch) time = static_cast<Word>(random() % longest);
    stream.upload(batch, times.view());
    chain.replay(stream);
    stream.synchronize();

    const Word groups = context.download(distinct_count)[0];
    const std::vector<Word> values = context.download(distinct.view().subview(0, groups));
    const std::vector<Word> lengths = context.download(repeats.view().subview(0, groups));
    const Word sum = context.download(total)[0];
    std::printf("%u slow requests, with %u different times, took %u ms\n",
                context.download(slow_count)[0], groups, sum);

    // The same on the host, as a check.
    std::map<Word, Word> due;
    Word due_sum = 0;
    for (const Word time : batch) {
      if (time < kSlowMilliseconds) continue;
      ++due[time];
      due_sum += time;
    }
    myelin::Runs<Word> due_runs;
    for (const auto& [time, count] : due) {
      due_runs.values.push_back(time);
      due_runs.lengths.push_back(count);
    }
    right = right && sum == due_sum && values == due_runs.values && lengths == due_runs.lengths;
  }
  for (const myelin::StepTime& step : chain.step_times())
    std::printf("%-18s %8.1f us\n", step.name.c_str(), step.microseconds);
  return right;
}

}  // namespace

int main(int argc, char** argv) try {
  myelin::ContextOptions options;
  if (argc > 1) options.backend = myelin::backend_named(argv[1]);
  if (argc > 1 && !options.backend) throw std::invalid_argument("there is no such backend");
  const bool right = run(myelin::Context(options), argc > 2 ? std::stoul(argv[2]) : 1'000'000);
  std::puts(right ? "The host agrees." : "The host disagrees.");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nUsage: resident_pipeline [cuda|cpu|sim [REQUESTS]]\n", error.what());
  return 2;
}
