// cuBLAS is the peer of matmul. torch_transformer.py times the others, under the same names.
#include <cublas_v2.h>

#include <cmath>
#include <memory>

#include <myelin/oracle.hpp>
#include <myelin/transformer.hpp>

#include "bench/gpu.hpp"
#include "runtime/errors.hpp"

namespace myelin::bench {
namespace {

using detail::concat;
using Floats = std::vector<float>;
using Halves = std::vector<std::uint16_t>;

/// How many rows, heads or elements of a result are held to the oracle.
constexpr int kSamples = 24;
constexpr std::size_t kTokens = 4096;

Floats uniforms(std::size_t count, std::uint64_t seed) {
  gpu_context();
  return oracle::Random(seed).uniforms(count);
}

/// Of either sign, from 1/16 to 1.
Halves random_halves(std::size_t count, std::uint64_t seed) {
  oracle::Random random(seed);
  Halves halves(count);
  for (std::uint16_t& half : halves) half = 0x2C00 + (random.next() & 0x8FFF);
  return halves;
}

std::size_t copies_of(std::size_t bytes) {
  return std::min<std::size_t>(copies_past_cache(bytes), 64);
}

/// `count` runs of `length` elements, which begin `stride` apart.
template <class T>
std::vector<T> gather(const std::vector<T>& values, std::size_t first, std::size_t length,
                      std::size_t count = 1, std::size_t stride = 0) {
  std::vector<T> part;
  for (const T* run = &values[first]; part.size() < count * length; run += stride) {
    part.insert(part.end(), run, run + length);
  }
  return part;
}

/// Calls check(i) for the last of `count` things, and for a seeded sample of the others.
void for_samples(std::size_t count, const std::function<void(std::size_t)>& check) {
  oracle::Random random(9);
  for (int i = 0; i < kSamples; ++i) check(i == 0 ? count - 1 : random.below(count));
}

void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// Its default mode leaves TF32 off.
class Cublas {
 public:
  explicit Cublas(Stream& stream) : workspace_(gpu_context().allocate<std::byte>(32 << 20)) {
    cublasHandle_t handle = nullptr;
    require_success(cublasCreate(&handle));
    handle_.reset(handle);
    require_success(cublasSetStream(handle, static_cast<cudaStream_t>(stream.native_handle())));
    require_success(cublasSetWorkspace(handle, workspace_.data(), workspace_.size()));
  }

  void multiply(const float* a, const float* b, const MatmulShape& shape, float* c) const {
    const bool transposed = shape.layout == MatmulLayout::NByK;
    const auto k = static_cast<int>(shape.k);
    const auto n = static_cast<int>(shape.n);
    const float one = 1;
    const float zero = 0;
    require_success(cublasSgemm(handle_.get(), transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N,
                                n, static_cast<int>(shape.m), k, &one, b, transposed ? k : n, a, k,
                                &zero, c, n));
  }

 private:
  Buffer<std::byte> workspace_;
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
};

Timing time_matmul(const MatmulShape& shape, bool by_peer) {
  const Floats a = uniforms(shape.m * shape.k, 1);
  const Floats b = uniforms(shape.k * shape.n, 2);
  const std::size_t bytes = (a.size() + b.size() + shape.m * shape.n) * sizeof(float);
  const auto left = gpu_context().upload(a);
  const auto rights = device_copies(b, copies_of(bytes));
  auto c = gpu_context().allocate<float>(shape.m * shape.n);
  Stream stream = gpu_context().create_stream();
  const auto peer = by_peer ? std::make_unique<Cublas>(stream) : nullptr;
  const Timing timing = time_in_graph(stream, bytes, rights.size(), [&](std::size_t copy) {
    by_peer ? peer->multiply(left.data(), rights[copy].data(), shape, c.data())
            : matmul(stream, left, rights[copy], shape, c);
  });
  const Floats result = gpu_context().download(c);
  for_samples(result.size(), [&](std::size_t i) {
    const Floats column = shape.layout == MatmulLayout::NByK
                              ? gather(b, i % shape.n * shape.k, shape.k)
                              : gather(b, i % shape.n, 1, shape.k, shape.n);
    const Floats due =
        oracle::matmul(gather(a, i / shape.n * shape.k, shape.k), column, {1, shape.k, 1});
    // TF32 would be fifty times as far off.
    const bool is_close = std::abs(result[i] - due[0]) <= 2e-4F;
    if (!by_peer || !is_close) require_bits(due, {result[i]});
  });
  return timing;
}

using RowCall = std::function<void(Stream&, View<const float>, View<const float>, View<float>)>;
using RowOracle = std::function<Floats(const Floats&, const Floats&, std::size_t)>;

/// An op from `inputs` matrices, one or two, to another. `exact` gets one row of each, and its
/// index.
Timing time_rows(NormShape shape, std::size_t inputs, const RowCall& call, const RowOracle& exact) {
  const Floats a = uniforms(shape.rows * shape.columns, 1);
  const Floats b = inputs == 2 ? uniforms(a.size(), 2) : a;
  const std::size_t bytes = (inputs + 1) * a.size() * sizeof(float);
  // As many as PyTorch gets, since the start of a replay is shared among them.
  const auto firsts = device_copies(a, copies_of(inputs * a.size() * sizeof(float)));
  const auto seconds = device_copies(inputs == 2 ? b : Floats(1), firsts.size());
  auto outputs = device_copies(Floats(a.size()), firsts.size());
  Stream stream = gpu_context().create_stream();
  const Timing timing = time_in_graph(stream, bytes, firsts.size(), [&](std::size_t copy) {
    call(stream, firsts[copy], seconds[copy], outputs[copy]);
  });
  const Floats y = gpu_context().download(outputs.back());
  for_samples(shape.rows, [&](std::size_t row) {
    const auto of = [&](const Floats& all) {
      return gather(all, row * shape.columns, shape.columns);
    };
    require_bits(exact(of(a), of(b), row), of(y));
  });
  return timing;
}

Timing time_copy() {
  return time_rows(
      {kTokens, kTokens}, 1,
      [](Stream& stream, auto x, auto /*unused*/, auto y) {
        check(cudaMemcpyAsync(y.data(), x.data(), x.size() * sizeof(float),
                              cudaMemcpyDeviceToDevice,
                              static_cast<cudaStream_t>(stream.native_handle())));
      },
      [](const Floats& x, auto&&...) { return x; });
}

Timing time_rms_norm(const NormShape& shape) {
  constexpr float kEpsilon = 1e-5F;
  const Floats weights = uniforms(shape.columns, 3);
  const auto scales = gpu_context().upload(weights);
  return time_rows(
      shape, 1,
      [&](Stream& stream, auto x, auto /*unused*/, auto y) {
        rms_norm(stream, x, scales, shape, kEpsilon, y);
      },
      [&](const Floats& x, auto&&...) {
        return oracle::rms_norm(x, weights, {1, x.size()}, kEpsilon);
      });
}

Timing time_rope(RopePairing pairing) {
  const RopeShape shape{kTokens, 32, 128, pairing};
  const auto frequencies = rope_frequencies(shape.head_size / 2, 500000);
  std::vector<std::uint32_t> positions(shape.tokens);
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = 1000000 + i;
  const auto turns = gpu_context().upload(frequencies);
  const auto places = gpu_context().upload(positions);
  return time_rows(
      {shape.tokens, shape.heads * shape.head_size}, 1,
      [&](Stream& stream, auto x, auto /*unused*/, auto y) {
        rope(stream, x, places, turns, shape, y);
      },
      [&](const Floats& x, const Floats& /*unused*/, std::size_t token) {
        return oracle::rope(x, {&positions[token], 1}, frequencies,
                            {1, shape.heads, shape.head_size, pairing});
      });
}

/// Caches that are full.
struct FullCaches {
  FullCaches(const KvShape& shape, std::size_t bytes)
      : lengths(gpu_context().upload(std::vector<std::uint32_t>(shape.sequences, shape.capacity))),
        host{random_halves(size_of(shape), 4), random_halves(size_of(shape), 5)},
        k(device_copies(host.k, copies_of(bytes))),
        v(device_copies(host.v, k.size())) {}

  static std::size_t size_of(const KvShape& shape) {
    return shape.sequences * shape.capacity * shape.kv_heads * shape.head_size;
  }

  Buffer<std::uint32_t> lengths;
  KeysAndValues<Halves> host;
  std::vector<Buffer<std::uint16_t>> k;
  std::vector<Buffer<std::uint16_t>> v;
};

Timing time_transfer(const KvShape& shape, bool writes) {
  const Floats fresh = uniforms(FullCaches::size_of(shape), 1);
  const std::size_t bytes = 2 * fresh.size() * (sizeof(float) + sizeof(std::uint16_t));
  FullCaches caches(shape, bytes);
  auto k = device_copies(fresh, caches.k.size());
  auto v = device_copies(fresh, caches.k.size());
  Stream stream = gpu_context().create_stream();
  const Timing timing = time_in_graph(stream, bytes, k.size(), [&](std::size_t i) {
    const std::size_t tokens = shape.capacity;
    writes ? kv_cache_write(stream, k[i], v[i], caches.lengths, shape, tokens, caches.k[i],
                            caches.v[i])
           : kv_cache_read(stream, caches.k[i], caches.v[i], caches.lengths, shape, tokens, k[i],
                           v[i]);
  });
  const Halves due = writes ? oracle::to_halves(fresh) : caches.host.v;
  require_bits(due, writes ? gpu_context().download(caches.v.back())
                           : oracle::to_halves(gpu_context().download(v.back())));
  return timing;
}

Timing time_attention(const AttentionShape& shape) {
  const KvShape& cache = shape.cache;
  const std::size_t size = cache.head_size;
  const Floats q = uniforms(cache.sequences * shape.tokens * shape.heads * size, 1);
  const std::size_t bytes = 4 * FullCaches::size_of(cache) + 2 * q.size() * sizeof(float);
  const FullCaches caches(cache, bytes);
  const auto queries = device_copies(q, caches.k.size());
  auto y = gpu_context().allocate<float>(q.size());
  Stream stream = gpu_context().create_stream();
  stream.reserve_workspace(transformer_workspace_bytes(shape));
  const Timing timing = time_in_graph(stream, bytes, queries.size(), [&](std::size_t i) {
    attention(stream, queries[i], caches.k[i], caches.v[i], caches.lengths, shape, y);
  });
  const Floats result = gpu_context().download(y);
  for_samples(q.size() / size, [&](std::size_t head) {
    const std::size_t token = head / shape.heads;
    const auto keys =
        static_cast<std::uint32_t>(cache.capacity - shape.tokens + token % shape.tokens + 1);
    const std::size_t kv_head = head % shape.heads * cache.kv_heads / shape.heads;
    const std::size_t first =
        (token / shape.tokens * cache.capacity * cache.kv_heads + kv_head) * size;
    const auto of = [&](const Halves& all) {
      return gather(all, first, size, keys, cache.kv_heads * size);
    };
    require_bits(oracle::attention(gather(q, head * size, size), of(caches.host.k),
                                   of(caches.host.v), {&keys, 1}, {{1, keys, 1, size}, 1, 1}),
                 gather(result, head * size, size));
  });
  return timing;
}

void add_matmul_rows(const MatmulShape& shape) {
  const std::string name = concat("matmul/", shape.m, 'x', shape.k, 'x', shape.n,
                                  shape.layout == MatmulLayout::NByK ? "/nk" : "/kn");
  add_row(name + "/myelin", [shape] { return time_matmul(shape, false); });
  add_row(name + "/cublas", [shape] { return time_matmul(shape, true); });
}

void add_elementwise_row(const char* op, std::size_t inputs, const RowCall& call,
                         const RowOracle& exact) {
  add_row(concat(op, '/', kTokens * kTokens, "/myelin"),
          [=] { return time_rows({kTokens, kTokens}, inputs, call, exact); });
}

}  // namespace

void add_transformer_rows() {
  for (const std::size_t m : {1, 8, 64, 512, 4096}) {
    add_matmul_rows({m, 4096, 4096, MatmulLayout::KByN});
    add_matmul_rows({m, 4096, 4096, MatmulLayout::NByK});
  }
  add_matmul_rows({1, 576, 1536, MatmulLayout::NByK});

  add_row(concat("memcpy/", kTokens * kTokens, "/cuda"), time_copy);
  for (const NormShape shape : {NormShape{kTokens, 4096}, {32768, 576}}) {
    add_row(concat("rms_norm/", shape.rows, 'x', shape.columns, "/myelin"),
            [shape] { return time_rms_norm(shape); });
  }
  add_row("rope/4096x32x128/halves/myelin", [] { return time_rope(RopePairing::Halves); });
  add_row("rope/4096x32x128/interleaved/myelin",
          [] { return time_rope(RopePairing::Interleaved); });
  add_elementwise_row(
      "silu", 1, [](Stream& stream, auto x, auto /*unused*/, auto y) { silu(stream, x, y); },
      [](const Floats& x, auto&&...) { return oracle::silu(x); });
  add_elementwise_row(
      "add", 2, [](Stream& stream, auto a, auto b, auto y) { add(stream, a, b, y); },
      [](const Floats& a, const Floats& b, auto /*row*/) { return oracle::elementwise_add(a, b); });
  add_elementwise_row(
      "mul", 2, [](Stream& stream, auto a, auto b, auto y) { mul(stream, a, b, y); },
      [](const Floats& a, const Floats& b, auto /*row*/) { return oracle::elementwise_mul(a, b); });
  add_row("kv_cache_write/4x2048x8x128/myelin",
          [] { return time_transfer({4, 2048, 8, 128}, true); });
  add_row("kv_cache_read/4x2048x8x128/myelin",
          [] { return time_transfer({4, 2048, 8, 128}, false); });

  for (const AttentionShape& shape : {AttentionShape{{16, 4096, 8, 128}, 1, 32},
                                      {{1, 4096, 8, 128}, 1, 32},
                                      {{8, 512, 3, 64}, 1, 9},
                                      {{1, 2048, 8, 128}, 2048, 32},
                                      {{1, 2048, 3, 64}, 2048, 9}}) {
    const KvShape& cache = shape.cache;
    add_row(concat(shape.tokens == 1 ? "decode/" : "prefill/", cache.sequences, 'x', shape.tokens,
                   "of", cache.capacity, '/', shape.heads, "over", cache.kv_heads, 'x',
                   cache.head_size, "/myelin"),
            [shape] { return time_attention(shape); });
  }
}

}  // namespace myelin::bench
