#include "binding.hpp"

namespace myelin::python {
namespace {

using Half = std::uint16_t;

constexpr std::array<Choice<MatmulLayout>, 2> kLayouts{
    {{"kn", MatmulLayout::KByN}, {"nk", MatmulLayout::NByK}}};
constexpr std::array<Choice<RopePairing>, 2> kPairings{
    {{"halves", RopePairing::Halves}, {"interleaved", RopePairing::Interleaved}}};

Like product(Call& call, const Like& a, const Array& b, std::string_view layout_name) {
  const MatmulLayout layout = call.choose("layout", layout_name, kLayouts);
  const auto left = call.input<float>("a", a, Form::ranks(1));
  const auto right = call.input<float>("b", b, Form::rank(2));
  const std::size_t k_axis = layout == MatmulLayout::KByN ? 0 : 1;
  if (right.shape[k_axis] != left.columns()) {
    call.refuse("a has ", left.columns(), " columns, but b has the shape ", describe(right.shape),
                " in the layout '", layout_name, '\'');
  }
  const MatmulShape shape{left.rows(), left.columns(), right.shape[1 - k_axis], layout};
  const auto c = call.output<float>("out", with_tail(left.shape, {shape.n}));
  return call.run([&](Stream& on) { matmul(on, left, right, shape, c); });
}

Like norm(Call& call, const Like& x, const Array& weights, float epsilon) {
  const auto in = call.input<float>("x", x, Form::ranks(1));
  const auto factors = call.input<float>("weights", weights, Form::of({in.columns()}));
  const auto y = call.output<float>("out", in.shape);
  return call.run(
      [&](Stream& on) { rms_norm(on, in, factors, {in.rows(), in.columns()}, epsilon, y); });
}

Like turned(Call& call, const Like& x, const Array& positions, const Array& frequencies,
            std::string_view pairing) {
  const auto in = call.input<float>("x", x, Form::ranks(2));
  const auto places = call.counts("positions", positions, Form::of(with_tail(in.shape, {}, 2)));
  const auto turns = call.input<std::uint64_t>("frequencies", frequencies, Form::rank(1));
  const RopeShape shape{places.size(), in.shape.end()[-2], in.columns(),
                        call.choose("pairing", pairing, kPairings)};
  const auto y = call.output<float>("out", in.shape);
  return call.run([&](Stream& on) { rope(on, in, places, turns, shape, y); });
}

Like activated(Call& call, const Like& x) {
  const auto in = call.input<float>("x", x, Form::any());
  const auto y = call.output<float>("out", in.shape);
  return call.run([&](Stream& on) { silu(on, in, y); });
}

template <void (*Op)(Stream&, View<const float>, View<const float>, View<float>)>
Like elementwise(Call& call, const Like& a, const Array& b) {
  const auto left = call.input<float>("a", a, Form::any());
  const auto right = call.input<float>("b", b, Form::of(left.shape));
  const auto y = call.output<float>("out", left.shape);
  return call.run([&](Stream& on) { Op(on, left, right, y); });
}

KvShape cache_of(const Shape& shape) { return {shape[0], shape[1], shape[2], shape[3]}; }

/// As in C++, lengths on the host are held to the capacity. Those on a GPU cannot be seen.
View<const Word> lengths_of(Call& call, const Array& lengths, const KvShape& cache) {
  const Form form = Form::of({cache.sequences});
  const View<const Word> given = call.counts("lengths", lengths, form);
  if (!call.is_on_host("lengths", lengths)) return given;
  const auto on_host = call.host<Word>("lengths", lengths, form);
  for (const Word length : on_host.span()) {
    if (length > cache.capacity)
      call.refuse("a length is ", length, ", but the cache holds ", cache.capacity);
  }
  return given;
}

void write_cache(Call& call, const Array& k, const Array& v, const Array& k_cache,
                 const Array& v_cache, const Array& lengths) {
  const auto keys = call.state<Half>("k_cache", k_cache, Form::rank(4));
  const auto values = call.state<Half>("v_cache", v_cache, Form::of(keys.shape));
  const KvShape cache = cache_of(keys.shape);
  const std::size_t tokens = call.input<float>("k", k, Form::rank(4)).shape[1];
  const Form form = Form::of({cache.sequences, tokens, cache.kv_heads, cache.head_size});
  const auto new_keys = call.input<float>("k", k, form);
  const auto new_values = call.input<float>("v", v, form);
  const auto ends = lengths_of(call, lengths, cache);
  call.run([&](Stream& on) {
    kv_cache_write(on, new_keys, new_values, ends, cache, tokens, keys, values);
  });
}

Pair read_cache(Call& call, const Like& k_cache, const Array& v_cache, const Array& lengths,
                std::size_t tokens) {
  const auto keys = call.input<Half>("k_cache", k_cache, Form::rank(4));
  const auto values = call.input<Half>("v_cache", v_cache, Form::of(keys.shape));
  const KvShape cache = cache_of(keys.shape);
  const auto ends = lengths_of(call, lengths, cache);
  const Shape shape{cache.sequences, tokens, cache.kv_heads, cache.head_size};
  const auto k = call.output<float>("out[0]", shape);
  const auto v = call.output<float>("out[1]", shape);
  return call.run<Pair>(
      [&](Stream& on) { kv_cache_read(on, keys, values, ends, cache, tokens, k, v); });
}

Like attend(Call& call, const Like& q, const Array& k_cache, const Array& v_cache,
            const Array& lengths) {
  const auto queries = call.input<float>("q", q, Form::rank(4));
  const auto keys = call.input<Half>("k_cache", k_cache, Form::rank(4));
  const auto values = call.input<Half>("v_cache", v_cache, Form::of(keys.shape));
  const AttentionShape shape{cache_of(keys.shape), queries.shape[1], queries.shape[2]};
  if (queries.shape[0] != shape.cache.sequences || queries.columns() != shape.cache.head_size) {
    call.refuse("q has the shape ", describe(queries.shape), " and k_cache ", describe(keys.shape),
                ", but their first and last sizes must agree");
  }
  const auto ends = lengths_of(call, lengths, shape.cache);
  const auto y = call.output<float>("out", queries.shape);
  return call.run([&](Stream& on) { attention(on, queries, keys, values, ends, shape, y); });
}

}  // namespace

void bind_transformer(nb::module_& module) {
  def_op(
      module, "matmul", product,
      "a[..., k] times b, in float32. b is [k, n], or with layout='nk' [n, k], as a linear layer\n"
      "keeps it. A row's bits do not depend on the other rows.",
      "a"_a, "b"_a, nb::kw_only(), "layout"_a = "kn");
  def_op(module, "rms_norm", norm, "x / sqrt(mean(x^2) + epsilon) * weights, along the last axis.",
         "x"_a, "weights"_a, nb::kw_only(), "epsilon"_a = 1e-5);
  module.def(
      "rope_frequencies",
      [](std::size_t pairs, float theta) {
        return to_numpy(rope_frequencies(pairs, theta), {pairs});
      },
      "pairs"_a, nb::kw_only(), "theta"_a = 10000.0,
      "theta^(-i / pairs) radians for each pair, as NumPy's uint64 in units of 2^-64 turns.");
  def_op(
      module, "rope", turned,
      "Turns pair i of each head of x[..., heads, head_size] by positions[...] * frequencies[i].\n"
      "`pairing` is halves or interleaved.",
      "x"_a, "positions"_a, "frequencies"_a, nb::kw_only(), "pairing"_a = "halves");
  def_op(module, "silu", activated, "x / (1 + exp(-x)), in float32.", "x"_a, nb::kw_only());
  def_op(module, "add", elementwise<add>, "a + b, for float32 arrays of one shape.", "a"_a, "b"_a,
         nb::kw_only());
  def_op(module, "mul", elementwise<mul>, "a * b, for float32 arrays of one shape.", "a"_a, "b"_a,
         nb::kw_only());
  def_op(module, "kv_cache_write", write_cache,
         "Rounds k and v [sequences, tokens, kv_heads, head_size] into float16 caches [sequences,\n"
         "capacity, kv_heads, head_size]. They are the last tokens, which `lengths` counts.",
         "k"_a, "v"_a, "k_cache"_a, "v_cache"_a, "lengths"_a, nb::kw_only());
  def_op(module, "kv_cache_read", read_cache, "(k, v) of each sequence's last tokens, in float32.",
         "k_cache"_a, "v_cache"_a, "lengths"_a, nb::kw_only(), "tokens"_a = 1);
  def_op(
      module, "attention", attend,
      "Causal attention of each sequence's last tokens, q[sequences, tokens, heads, head_size].\n"
      "`heads` is a multiple of the cache's. A token before a sequence's start gives zeros.",
      "q"_a, "k_cache"_a, "v_cache"_a, "lengths"_a, nb::kw_only());
}

}  // namespace myelin::python
