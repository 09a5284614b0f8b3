// How failures come back to C.
#include <thread>

#include "session.hpp"

namespace myelin::test {
namespace {

void refused(myelin_status status, const std::string& text) {
  CHECK(status == MYELIN_INVALID_INPUT);
  CHECK_THAT(myelin_last_message(), mentions(text));
  CHECK(std::string(myelin_last_reason()) == "invalid_input");
}

TEST_CASE("null handles and pointers are refused by name") {
  Session c;
  refused(myelin_silu(nullptr, {}, {}), "myelin_silu: the stream is null");
  refused(myelin_stream_create(c.context, nullptr), "the pointer for the result is null");
  refused(myelin_ternary_gemv(c.stream, nullptr, {}, {}, 0), "the weights is null");
  refused(myelin_cosine_bounds(c.stream, nullptr, {}, 0, {}), "the index is null");
  refused(myelin_stdp(c.stream, myelin_default_stdp_rule(), 1, nullptr, {}, {}), "synapses");
  refused(myelin_sat_scores(c.stream, nullptr, {}, 1, {}, {}), "the formula is null");
  refused(myelin_rope_frequencies(1e4F, {nullptr, 4}), "frequencies is null");
  refused(myelin_silu(c.stream, {nullptr, 4}, {c.allocate<float>(4), 4}), "null");
  myelin_cosine_index* index = nullptr;
  refused(myelin_cosine_index_from_host(c.context, {nullptr, 4}, 2, 2, &index), "keys is null");
  refused(myelin_cosine_index_load(c.context, nullptr, &index), "name is null");
  CHECK(myelin_buffer_data(nullptr) == nullptr);
  myelin_cosine_index_destroy(nullptr);
}

TEST_CASE("what C++ refuses at compile time is refused at run time") {
  Session c;
  myelin_context* context = nullptr;
  refused(myelin_context_create({.backend = 5}, &context), "the backend is 5, but must be 0 to 4");
  refused(myelin_context_create({.reserved = {0, 1}}, &context), "reserved");
  std::uint64_t pairs[2];
  auto* const odd = reinterpret_cast<std::uint64_t*>(reinterpret_cast<char*>(pairs) + 4);
  refused(myelin_rope_frequencies(1e4F, {odd, 1}), "frequencies is misaligned");
  refused(myelin_softmax(c.stream, {}, {0, 0, -1}, {}), "the kind of score is -1");
  refused(myelin_matmul(c.stream, {}, {}, {0, 0, 0, 2}, {}), "the layout is 2");
  refused(myelin_sort(c.stream, {.type = 3}, {}, 32), "the type is 3");
  refused(myelin_reduce_sum(c.stream, {.records = true}, {}), "numbers, not records");
  refused(myelin_value_mask(c.stream, {}, {}, {}), "records, not numbers");
  refused(myelin_histogram(c.stream, {.type = MYELIN_F32}, 1, {}), "integers, not floats");

  auto* const words = c.upload(std::vector<std::uint32_t>(8));
  refused(myelin_sort(c.stream, {words + 1, 1, MYELIN_U32, true}, {words + 4, 1}, 32), "align");
}

TEST_CASE("the library's refusals keep their message") {
  Session c;
  float* const x = c.upload(std::vector<float>(8));
  refused(myelin_silu(c.stream, {x, 4}, {x + 4, 3}), "silu: ");
  ok(myelin_silu(c.stream, {x, 4}, {x + 4, 4}));
  CHECK_THAT(myelin_last_message(), mentions("silu: "));
}

TEST_CASE("a handle that cannot be made is null, and the context still works") {
  Session c;
  auto* buffer = reinterpret_cast<myelin_buffer*>(&c);
  CHECK(myelin_buffer_create(c.context, std::size_t{1} << 55, &buffer) == MYELIN_OUT_OF_MEMORY);
  CHECK(buffer == nullptr);
  CHECK(std::string(myelin_last_reason()).empty());
  CHECK(c.download(c.upload(std::vector{7}), 1) == std::vector{7});
}

TEST_CASE("a missing device has its status and reason") {
  myelin_context* context = nullptr;
  CHECK(myelin_context_create({.device = 1000, .require_gpu = true}, &context) ==
        MYELIN_UNAVAILABLE);
  const std::string reason = myelin_last_reason();
  CHECK(!reason.empty());

  ok(myelin_context_create({.device = 1000}, &context));
  myelin_context_facts facts{};
  ok(myelin_context_describe(context, &facts));
  CHECK(facts.backend == MYELIN_BACKEND_CPU);
  CHECK(facts.fallback_reason == reason);
  CHECK(facts.device_name == Context(Backend::Cpu).capabilities().device_name);
  myelin_context_destroy(context);
}

TEST_CASE("each thread has its own last failure") {
  refused(myelin_silu(nullptr, {}, {}), "myelin_silu");
  std::string before;
  std::thread([&] {
    before = myelin_last_message();
    myelin_add(nullptr, {}, {}, {});
  }).join();
  CHECK(before.empty());
  CHECK_THAT(myelin_last_message(), mentions("myelin_silu"));
}

TEST_CASE("not even a callback's exception crosses") {
  Session c;
  const std::vector<std::int32_t> literals{1, 0, -1, 0};
  myelin_sat_options options = myelin_default_sat_options();
  options.walkers = 1;
  options.progress = [](void*, const myelin_sat_progress*) -> bool { throw 1; };  // NOLINT
  std::uint8_t value = 0;
  myelin_sat_result result{};
  CHECK(myelin_sat_solve(c.context, {1, {literals.data(), 4}}, options, {&value, 1}, &result) ==
        MYELIN_OTHER_FAILURE);
}

}  // namespace
}  // namespace myelin::test
