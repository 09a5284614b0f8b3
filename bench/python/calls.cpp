// The time that the host spends in a small call. calls.py makes the same ones from Python.
#include <chrono>

#include <myelin/myelin.hpp>

#include "bench/rows.hpp"

namespace myelin::bench {
namespace {

constexpr std::size_t kSide = 8;
constexpr std::size_t kItems = kSide * kSide;

struct Arrays {
  explicit Arrays(const Context& on) : context(on) {}

  template <class T>
  Buffer<T> ones(std::size_t count) const {
    return context.upload(std::vector<T>(count, 1));
  }

  Context context;
  Buffer<float> x = ones<float>(kItems), y = ones<float>(kItems);
  Buffer<std::uint16_t> cache = ones<std::uint16_t>(kItems);
  Buffer<std::uint32_t> lengths = ones<std::uint32_t>(1);
  Buffer<std::int32_t> indices = ones<std::int32_t>(kItems);
};

Timing time_calls(Backend backend, void (*call)(Stream&, Arrays&)) {
  // Few enough for a GPU's queue to take without a wait.
  constexpr int kCalls = 100;
  std::optional<Arrays> arrays;
  try {
    arrays.emplace(Context(backend));
  } catch (const Error& error) {
    throw Skipped(error.what());
  }
  Stream stream = arrays->context.create_stream();
  return take_samples(0, [&] {
    stream.synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCalls; ++i) call(stream, *arrays);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / kCalls;
  });
}

void add_call(const std::string& name, void (*call)(Stream&, Arrays&)) {
  for (const Backend backend : {Backend::Cpu, Backend::Cuda})
    add_row("call/cpp/" + std::string(to_string(backend)) + '/' + name + "/given",
            [=] { return time_calls(backend, call); });
}

}  // namespace

void add_rows() {
  add_call("silu", [](Stream& on, Arrays& a) { silu(on, a.x, a.y); });
  add_call("routing_top_k", [](Stream& on, Arrays& a) {
    routing_top_k(on, a.x, {kSide, kSide}, 2, a.indices, a.y);
  });
  add_call("sort", [](Stream& on, Arrays& a) { sort(on, a.x, a.y); });
  add_call("attention", [](Stream& on, Arrays& a) {
    attention(on, a.x, a.cache, a.cache, a.lengths, {{1, kSide, 1, kSide}, 1, kSide}, a.y);
  });
}

}  // namespace myelin::bench
