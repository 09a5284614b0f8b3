// The WGSL kernels beside the CUDA ones. Each row's whole result is held to the cpu backend's.
#include <chrono>
#include <map>

#include <myelin/myelin.hpp>
#include <myelin/oracle.hpp>

#include "bench/webgpu/contexts.hpp"
#include "runtime/access.hpp"
#include "runtime/errors.hpp"

namespace myelin::bench {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;
using Floats = std::vector<float>;

/// A software adapter gets a hundredth of the work, which only shows that the rows run.
std::size_t scaled(std::size_t size) {
  const auto& adapter = context_of(Backend::WebGpu).capabilities().adapter;
  return adapter && adapter->kind == webgpu::AdapterKind::Software ? ceil_div(size, 100) : size;
}

template <class T>
void require_same(const std::vector<T>& due, const std::vector<T>& found) {
  if (due != found) throw std::runtime_error("the result is not the oracle's");
}

/// Keys, a mask or values, and results, which all rows of the primitives share.
struct Arrays {
  explicit Arrays(const Context& context) {
    static const auto host = [] {
      oracle::Random random(1);
      std::pair both{Words(scaled(100'000'000)), Words(scaled(100'000'000))};
      for (Word& word : both.first) word = static_cast<Word>(random.next());
      std::ranges::transform(both.first, both.second.begin(),
                             [](Word key) { return key >> 7 & 1; });
      return both;
    }();
    x = context.upload(host.first);
    other = context.upload(host.second);
    length = context.upload(Words{static_cast<Word>(x.size())});
    for (Buffer<Word>* result : {&first, &second}) *result = context.upload(host.second);
    count = context.upload(Words{0});
  }

  Buffer<Word> x, other, length, first, second, count;
};

using Primitive = std::function<void(Stream&, Arrays&)>;

void add_primitive(const std::string& name, std::size_t bytes_per_item, const Primitive& call) {
  const auto results_on = [call](Backend backend,
                                 const std::function<void(Stream&, Arrays&)>& more) {
    const Context& context = context_of(backend);
    Arrays arrays(context);
    Stream stream = context.create_stream();
    call(stream, arrays);
    more(stream, arrays);
    stream.synchronize();
    return std::vector{context.download(arrays.first), context.download(arrays.second),
                       context.download(arrays.count)};
  };
  const auto due = std::make_shared<std::vector<Words>>();
  for (const Backend backend : {Backend::WebGpu, Backend::Cuda}) {
    add_row(detail::concat(name, '/', to_string(backend)), [=] {
      Timing timing;
      const auto found = results_on(backend, [&](Stream& stream, Arrays& arrays) {
        timing = time_on_device(stream, bytes_per_item * arrays.x.size(), 1,
                                [&] { call(stream, arrays); });
      });
      if (due->empty()) *due = results_on(Backend::Cpu, [](auto&&...) {});
      require_same(*due, found);
      if (backend == Backend::Cuda) due->clear();
      return timing;
    });
  }
}

Timing time_gemv(const Context& context) {
  const TernaryShape shape{scaled(14336), 4096, 128};
  oracle::Random random(2);
  TernaryMatrix matrix{shape, Words(shape.rows * shape.words_per_row()),
                       random.uniforms(shape.rows * shape.groups_per_row())};
  for (Word& word : matrix.words) word = static_cast<Word>(random.next());
  const Floats host = random.uniforms(shape.columns);
  const std::size_t bytes = (matrix.words.size() + matrix.scales.size()) * sizeof(Word);
  std::vector<TernaryWeights> copies;
  while (copies.size() < std::min<std::size_t>(copies_past_cache(bytes), 32))
    copies.emplace_back(context, matrix);
  const auto x = context.upload(host);
  auto y = context.allocate<float>(shape.rows);
  Stream stream = context.create_stream();
  const Timing timing = time_on_device(stream, bytes, copies.size(), [&] {
    for (const TernaryWeights& weights : copies) ternary_gemv(stream, weights, x, y);
  });
  const Context& cpu = context_of(Backend::Cpu);
  require_same(ternary_gemv(cpu, TernaryWeights(cpu, matrix), host), context.download(y));
  return timing;
}

Timing time_rms_norm(const Context& context) {
  const NormShape shape{scaled(16384), 4096};
  oracle::Random random(3);
  const Floats host = random.uniforms(shape.rows * shape.columns);
  const Floats host_weights = random.uniforms(shape.columns);
  const auto x = context.upload(host);
  const auto weights = context.upload(host_weights);
  auto y = context.allocate<float>(host.size());
  Stream stream = context.create_stream();
  const Timing timing = time_on_device(stream, 2 * sizeof(float) * host.size(), 1,
                                       [&] { rms_norm(stream, x, weights, shape, 1e-5F, y); });
  require_same(rms_norm(context_of(Backend::Cpu), host, host_weights, shape, 1e-5F),
               context.download(y));
  return timing;
}

}  // namespace

const Context& context_of(Backend backend) {
  static std::map<Backend, Context> opened;
  try {
    return opened.try_emplace(backend, backend).first->second;
  } catch (const Error& error) {
    throw Skipped(error.what());
  }
}

Timing time_on_device(Stream& stream, std::size_t bytes, std::size_t calls,
                      const std::function<void()>& queue) {
  queue();
  stream.synchronize();
  // A card slows down while a row is set up, and all the samples take only milliseconds.
  const auto warm = std::chrono::steady_clock::now() + std::chrono::milliseconds(1500);
  while (std::chrono::steady_clock::now() < warm) {
    queue();
    stream.synchronize();
  }
  const detail::StreamState& state = detail::Access::state(stream);
  return take_samples(bytes, [&] {
    double microseconds = 0;
    detail::check(state.device->time(state.handle, queue, {&microseconds, 1}));
    return microseconds / 1e6 / static_cast<double>(calls);
  });
}

void add_rows() {
  benchmark::AddCustomContext("sizes",
                              "100M items, 14336 x 4096 weights, 16384 x 4096 floats; a hundredth "
                              "of each on a software adapter");
  add_dispatch_rows();
  for (const Backend backend : {Backend::WebGpu, Backend::Cuda}) {
    add_row(detail::concat("gemv/", to_string(backend)),
            [=] { return time_gemv(context_of(backend)); });
    add_row(detail::concat("rms_norm/", to_string(backend)),
            [=] { return time_rms_norm(context_of(backend)); });
  }
  add_primitive("sum", 4, [](Stream& on, Arrays& a) { reduce_sum(on, a.x, a.count); });
  add_primitive("scan", 8, [](Stream& on, Arrays& a) { exclusive_scan(on, a.x, a.first); });
  add_primitive("scan_resident", 8,
                [](Stream& on, Arrays& a) { exclusive_scan(on, counted(a.x, a.length), a.first); });
  add_primitive("compact", 10,
                [](Stream& on, Arrays& a) { compact(on, a.x, a.other, a.first, a.count); });
  add_primitive("sort_pairs", 16,
                [](Stream& on, Arrays& a) { sort_pairs(on, a.x, a.other, a.first, a.second); });
}

}  // namespace myelin::bench
