#include <myelin/oracle/transformer.hpp>
#include <myelin/transformer.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

/// One of an enumeration's two values, or now and then neither.
template <class Enum>
Enum draw_kind(Session& session, Call& call) {
  const int kind = session.choices.pick({0, 1, 0, 1, 0, 1, 0, 1, 2, -1});
  if (kind != 0 && kind != 1) call.must_refuse("a kind that does not exist");
  return static_cast<Enum>(kind);
}

void multiply(Session& session) {
  MatmulShape shape{session.size(8, 70), session.size(session.choices.pick({4, 128}), 140),
                    session.size(4, 36)};
  Call call(session, "matmul", {shape.m, shape.k, shape.n});
  shape.layout = draw_kind<MatmulLayout>(session, call);
  const auto a = call.input<float>(times(shape.m, shape.k));
  const auto b = call.input<float>(times(shape.k, shape.n));
  auto c = call.output<float>(times(shape.m, shape.n));
  if (call.run([&] { matmul(call.stream(), a.view, b.view, shape, c.view); },
               [&] { c.values = matmul(call.context(), a.values, b.values, shape); })) {
    call.expect(c, shape.m * shape.n, [&] { return oracle::matmul(a.values, b.values, shape); });
  }
}

void normalize(Session& session) {
  const NormShape shape{session.size(1, 3),
                        session.size(session.choices.pick({4, 256, 1024}), 1100)};
  Call call(session, "rms_norm", {shape.rows, shape.columns});
  auto data = call.replace<float>(1, times(shape.rows, shape.columns));
  const Input<float>& x = data.inputs[0];
  const auto weights = call.input<float>(shape.columns);
  const float epsilon =
      session.choices.pick({1e-5F, 0.0F, 1.0F, 1e-5F, 3e38F, -1.0F, INFINITY, NAN});
  if (!std::isfinite(epsilon) || epsilon < 0) call.must_refuse("a bad epsilon");
  if (call.run(
          [&] { rms_norm(call.stream(), x.view, weights.view, shape, epsilon, data.output.view); },
          [&] {
            data.output.values = rms_norm(call.context(), x.values, weights.values, shape, epsilon);
          })) {
    call.expect(data.output, data.count,
                [&] { return oracle::rms_norm(x.values, weights.values, shape, epsilon); });
  }
}

void rotate(Session& session) {
  RopeShape shape{session.size(1, 4), session.size(2, 5), session.size(8, 40)};
  Call call(session, "rope", {shape.tokens, shape.heads, shape.head_size});
  shape.pairing = draw_kind<RopePairing>(session, call);
  auto data = call.replace<float>(1, times(shape.tokens, times(shape.heads, shape.head_size)));
  const Input<float>& x = data.inputs[0];
  const auto positions = call.input<std::uint32_t>(shape.tokens);
  const auto turns =
      call.whole_input<std::uint64_t>(shape.head_size / session.choices.pick({2, 4}));
  if (turns.values.size() > shape.head_size / 2) call.must_refuse("more pairs than a head holds");
  if (call.run(
          [&] { rope(call.stream(), x.view, positions.view, turns.view, shape, data.output.view); },
          [&] {
            data.output.values =
                rope(call.context(), x.values, positions.values, turns.values, shape);
          })) {
    call.expect(data.output, data.count,
                [&] { return oracle::rope(x.values, positions.values, turns.values, shape); });
  }
}

void find_frequencies(Session& session) {
  const std::size_t pairs = session.size(4, 70);
  const float theta = session.choices.pick({1e4F, 1.0F, 3e38F, 0.99F, -1.0F, INFINITY, NAN});
  const bool is_valid = pairs <= kMostElements && std::isfinite(theta) && theta >= 1;
  const bool refused = is_refused(session, [&] {
    const auto frequencies = rope_frequencies(pairs, theta);
    require(std::ranges::is_sorted(frequencies, std::greater()), "frequencies fall");
  });
  require(refused != is_valid, "just the bad arguments are refused");
}

void activate(Session& session) {
  Call call(session, "silu", {});
  auto both = call.update<float>(session.size(256, 600));
  const Input<float>& x = both.first;
  Output<float>& y = both.second;
  if (call.run([&] { silu(call.stream(), x.view, y.view); },
               [&] { y.values = silu(call.context(), x.values); })) {
    call.expect(y, x.values.size(), [&] { return oracle::silu(x.values); });
  }
}

void combine(Session& session) {
  const bool adds = session.choices.one_in(2);
  Call call(session, adds ? "add" : "mul", {});
  auto data = call.replace<float>(2, session.size(256, 600), true);
  const Input<float>& a = data.inputs[0];
  const Input<float>& b = data.inputs[1];
  Output<float>& y = data.output;
  const auto on_stream = [&] {
    adds ? add(call.stream(), a.view, b.view, y.view) : mul(call.stream(), a.view, b.view, y.view);
  };
  const auto on_host = [&] {
    y.values =
        adds ? add(call.context(), a.values, b.values) : mul(call.context(), a.values, b.values);
  };
  if (!call.run(on_stream, on_host)) return;
  call.expect(y, data.count, [&] {
    return (adds ? oracle::elementwise_add : oracle::elementwise_mul)(a.values, b.values);
  });
}

/// A cache that the call changes in place. `after` is for the oracle to change.
struct WrittenCache {
  WrittenCache(Call& call, std::size_t needed) {
    if (call.is_on_host()) {
      own.values = after = call.input<std::uint16_t>(needed).values;
      return;
    }
    own = call.output<std::uint16_t>(needed);
    if (own.region.block == nullptr) return;
    after.resize(own.region.bytes / sizeof after[0]);
    std::memcpy(after.data(), own.region.model(), own.region.bytes);
  }
  void expect(Call& call) {
    call.expect(own, after.size(), [&] { return after; });
  }

  Output<std::uint16_t> own;
  std::vector<std::uint16_t> after;
};

/// What the three calls on caches begin with.
struct CacheCall {
  CacheCall(Session& session, const char* op)
      : shape{session.size(1, 2), session.size(session.choices.pick({4, 128}), 130),
              session.size(1, 2), session.size(4, 16)},
        tokens(session.size(session.choices.pick({1, 8}), 10)),
        call(session, op,
             {shape.sequences, shape.capacity, shape.kv_heads, shape.head_size, tokens}),
        lengths(call.input<std::uint32_t>(shape.sequences)),
        cached(elements(shape.capacity, shape.kv_heads)),
        fresh(elements(tokens, shape.kv_heads)) {
    for (std::size_t i = 0; i < std::min(shape.sequences, lengths.values.size()); ++i) {
      if (call.is_on_host() && lengths.values[i] > shape.capacity)
        call.must_refuse("too long a sequence");
    }
  }

  std::size_t elements(std::size_t positions, std::size_t heads) const {
    return times(times(shape.sequences, positions), times(heads, shape.head_size));
  }

  KvShape shape;
  std::size_t tokens;
  Call call;
  Input<std::uint32_t> lengths;
  std::size_t cached;
  std::size_t fresh;
};

void write_cache(Session& session) {
  CacheCall kv(session, "kv_cache_write");
  Call& call = kv.call;
  const auto k = call.input<float>(kv.fresh);
  const auto v = call.input<float>(kv.fresh);
  WrittenCache keys(call, kv.cached);
  WrittenCache values(call, kv.cached);
  const auto on_stream = [&] {
    kv_cache_write(call.stream(), k.view, v.view, kv.lengths.view, kv.shape, kv.tokens,
                   keys.own.view, values.own.view);
  };
  const auto on_host = [&] {
    kv_cache_write(call.context(), k.values, v.values, kv.lengths.values, kv.shape, kv.tokens,
                   keys.own.values, values.own.values);
  };
  if (!call.run(on_stream, on_host)) return;
  oracle::kv_cache_write(k.values, v.values, kv.lengths.values, kv.shape, kv.tokens, keys.after,
                         values.after);
  keys.expect(call);
  values.expect(call);
}

void read_cache(Session& session) {
  CacheCall kv(session, "kv_cache_read");
  Call& call = kv.call;
  const auto keys = call.input<std::uint16_t>(kv.cached);
  const auto values = call.input<std::uint16_t>(kv.cached);
  auto k = call.output<float>(kv.fresh);
  auto v = call.output<float>(kv.fresh);
  const auto on_stream = [&] {
    kv_cache_read(call.stream(), keys.view, values.view, kv.lengths.view, kv.shape, kv.tokens,
                  k.view, v.view);
  };
  const auto on_host = [&] {
    auto read = kv_cache_read(call.context(), keys.values, values.values, kv.lengths.values,
                              kv.shape, kv.tokens);
    k.values = std::move(read.k);
    v.values = std::move(read.v);
  };
  if (!call.run(on_stream, on_host)) return;
  const auto exact =
      oracle::kv_cache_read(keys.values, values.values, kv.lengths.values, kv.shape, kv.tokens);
  call.expect(k, kv.fresh, [&] { return exact.k; });
  call.expect(v, kv.fresh, [&] { return exact.v; });
}

void attend(Session& session) {
  CacheCall kv(session, "attention");
  Call& call = kv.call;
  const std::size_t kv_heads = kv.shape.kv_heads;
  const auto heads = session.choices.pick<std::size_t>({1, 2, 4, 6, 2, 0, 3});
  const AttentionShape shape{kv.shape, kv.tokens, heads};
  if (heads != 0 && (kv_heads == 0 || heads % kv_heads != 0)) call.must_refuse("uneven groups");
  is_refused(session, [&] { call.uses_workspace(transformer_workspace_bytes(shape)); });
  const std::size_t count = kv.elements(kv.tokens, heads);
  const auto q = call.input<float>(count);
  const auto keys = call.input<std::uint16_t>(kv.cached);
  const auto values = call.input<std::uint16_t>(kv.cached);
  auto y = call.output<float>(count);
  const auto on_stream = [&] {
    attention(call.stream(), q.view, keys.view, values.view, kv.lengths.view, shape, y.view);
  };
  const auto on_host = [&] {
    y.values =
        attention(call.context(), q.values, keys.values, values.values, kv.lengths.values, shape);
  };
  if (!call.run(on_stream, on_host)) return;
  call.expect(y, count, [&] {
    return oracle::attention(q.values, keys.values, values.values, kv.lengths.values, shape);
  });
}

}  // namespace

std::vector<Step> transformer_steps() {
  return {{"matmul", multiply},
          {"rms_norm", normalize},
          {"rope", rotate},
          {"frequencies", find_frequencies},
          {"silu", activate},
          {"add or mul", combine},
          {"write a cache", write_cache},
          {"read a cache", read_cache},
          {"attention", attend}};
}

}  // namespace myelin::fuzz
