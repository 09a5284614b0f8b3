#include "verify/cases/transformer.hpp"

#include <myelin/oracle/transformer.hpp>
#include <myelin/spec/transformer.hpp>
#include <myelin/transformer.hpp>

namespace myelin::verify {
namespace {

using Halves = std::vector<std::uint16_t>;
using Words = std::vector<std::uint32_t>;

Op transformer_op(std::string name, std::string summary, Inputs inputs,
                  std::vector<Parameter> parameters) {
  Op op{std::move(name), "transformer", std::move(summary), std::move(parameters)};
  op.draw = std::move(inputs.draw);
  op.workloads = std::move(inputs.workloads);
  return op;
}

Values result(const std::string& name, const Shape& shape, std::vector<float> values) {
  return {{{name, {shape, std::move(values)}}}};
}

template <class T = float>
View<const T> place(Harness& harness, const Values& in, const std::string& name) {
  return harness.input<T>(name, in[name]);
}

/// The shape with sides of 1 put before it, up to `rank`.
Shape padded(const Tensor& tensor, std::size_t rank) {
  Shape shape = tensor.shape();
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

MatmulShape matmul_shape(const Values& in) {
  const bool transposed = in.word("layout") == "nk";
  const MatmulShape shape{rows_of(in["a"]), columns_of(in["a"]),
                          in["b"].shape()[transposed ? 0 : 1],
                          transposed ? MatmulLayout::NByK : MatmulLayout::KByN};
  require_shape(in, "b", transposed ? Shape{shape.n, shape.k} : Shape{shape.k, shape.n},
                transposed ? "a column for each column of a" : "a row for each column of a");
  require_bounded({shape.m, shape.n});
  return shape;
}

Op matmul_op() {
  Op op =
      transformer_op("matmul", "c = a b, in floats", matmul_inputs(),
                     {{"a", "[m, k], or one row", {Dtype::F32}, {2, 1}},
                      {"b", "[k, n], or [n, k]", {Dtype::F32}, {2}},
                      {.name = "layout", .help = "which of those b is", .words = {"kn", "nk"}}});
  op.oracle = [](const Values& in) {
    const MatmulShape shape = matmul_shape(in);
    return result("c", with_columns(in["a"], shape.n),
                  oracle::matmul(floats(in, "a"), floats(in, "b"), shape));
  };
  op.run = [](Harness& harness, const Values& in) {
    const MatmulShape shape = matmul_shape(in);
    const auto a = place(harness, in, "a");
    const auto b = place(harness, in, "b");
    const auto c = harness.output<float>("c", with_columns(in["a"], shape.n));
    harness.call([&] { matmul(harness.stream(), a, b, shape, c); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_matmul(floats(in, "a"), floats(in, "b"), matmul_shape(in), floats(out, "c"));
  };
  return op;
}

NormShape norm_shape(const Values& in) {
  require_shape(in, "weights", {columns_of(in["x"])}, "one for each column of x");
  return {rows_of(in["x"]), columns_of(in["x"])};
}

Op rms_norm_op() {
  Op op = transformer_op(
      "rms_norm", "y = x / sqrt(mean(x^2) + epsilon) * weights, along each row", rms_norm_inputs(),
      {{"x", "[rows, columns], or one row", {Dtype::F32}, {2, 1}},
       {"weights", "[columns]", {Dtype::F32}, {1}},
       {"epsilon", "added to the mean square", {Dtype::F32}, {0}, float_scalar(1e-5F)}});
  op.oracle = [](const Values& in) {
    return result("y", in["x"].shape(),
                  oracle::rms_norm(floats(in, "x"), floats(in, "weights"), norm_shape(in),
                                   number(in, "epsilon")));
  };
  op.run = [](Harness& harness, const Values& in) {
    const NormShape shape = norm_shape(in);
    const auto x = place(harness, in, "x");
    const auto weights = place(harness, in, "weights");
    const auto y = harness.output<float>("y", in["x"].shape());
    harness.call([&] { rms_norm(harness.stream(), x, weights, shape, number(in, "epsilon"), y); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_rms_norm(floats(in, "x"), floats(in, "weights"), norm_shape(in),
                                number(in, "epsilon"), floats(out, "y"));
  };
  return op;
}

struct Rotation {
  explicit Rotation(const Values& in) : positions(in["positions"].values<std::uint32_t>()) {
    const Shape& x = in["x"].shape();
    shape = {x.size() == 1 ? 1 : x[0], x.size() == 3 ? x[1] : 1, x.back(),
             in.word("pairing") == "halves" ? RopePairing::Halves : RopePairing::Interleaved};
    require_shape(in, "positions", {shape.tokens}, "one for each token of x");
    const std::size_t rotated = in.scalar("rotated") == 0 ? shape.head_size : in.scalar("rotated");
    if (rotated % 2 != 0 || rotated > shape.head_size) {
      reject(rotated, " elements of a head of ", shape.head_size, " cannot be rotated in pairs");
    }
    frequencies = rope_frequencies(rotated / 2, number(in, "theta"));
  }

  const Words& positions;
  RopeShape shape;
  std::vector<std::uint64_t> frequencies;
};

Op rope_op() {
  Op op = transformer_op(
      "rope", "Turns pair i of each head by position * theta^(-2i / rotated)", rope_inputs(),
      {{"x",
        "[tokens, heads, head_size], [tokens, head_size] or one head",
        {Dtype::F32},
        {3, 2, 1}},
       {"positions", "[tokens]", {Dtype::U32}, {1}},
       {"theta", "the base of the frequencies", {Dtype::F32}, {0}, float_scalar(10000)},
       {"rotated", "a head's leading part, or 0 for all", {Dtype::U64}, {0}, Tensor::scalar(0)},
       {.name = "pairing", .help = "what makes a pair", .words = {"halves", "interleaved"}}});
  op.oracle = [](const Values& in) {
    const Rotation turn(in);
    return result("y", in["x"].shape(),
                  oracle::rope(floats(in, "x"), turn.positions, turn.frequencies, turn.shape));
  };
  op.run = [](Harness& harness, const Values& in) {
    const Rotation turn(in);
    const auto x = place(harness, in, "x");
    const auto positions = place<std::uint32_t>(harness, in, "positions");
    const auto frequencies =
        harness.input<std::uint64_t>("frequencies", {{turn.frequencies.size()}, turn.frequencies});
    const auto y = harness.output<float>("y", in["x"].shape());
    harness.call([&] { rope(harness.stream(), x, positions, frequencies, turn.shape, y); });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Rotation turn(in);
    const auto wrong = spec::check_rope_frequencies(number(in, "theta"), turn.frequencies);
    return wrong ? wrong
                 : spec::check_rope(floats(in, "x"), turn.positions, turn.frequencies, turn.shape,
                                    floats(out, "y"));
  };
  return op;
}

Parameter any_array(const char* name, const char* help) {
  return {name, help, {Dtype::F32}, {1, 2, 3, 4}};
}

Op silu_op() {
  Op op = transformer_op("silu", "y = x / (1 + exp(-x))", elementwise_inputs({"x"}),
                         {any_array("x", "an array")});
  op.oracle = [](const Values& in) {
    return result("y", in["x"].shape(), oracle::silu(floats(in, "x")));
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto x = place(harness, in, "x");
    const auto y = harness.output<float>("y", in["x"].shape());
    harness.call([&] { silu(harness.stream(), x, y); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_silu(floats(in, "x"), floats(out, "y"));
  };
  return op;
}

Op pair_op(std::string name, std::string summary, decltype(&oracle::elementwise_add) reference,
           void (*call)(Stream&, View<const float>, View<const float>, View<float>),
           decltype(&spec::check_add) check) {
  Op op = transformer_op(std::move(name), std::move(summary), elementwise_inputs({"a", "b"}),
                         {any_array("a", "an array"), any_array("b", "one of the same shape")});
  const auto shape_of = [](const Values& in) {
    require_shape(in, "b", in["a"].shape(), "that of a");
    return in["a"].shape();
  };
  op.oracle = [=](const Values& in) {
    const Shape shape = shape_of(in);
    return result("y", shape, reference(floats(in, "a"), floats(in, "b")));
  };
  op.run = [=](Harness& harness, const Values& in) {
    const auto a = place(harness, in, "a");
    const auto b = place(harness, in, "b");
    const auto y = harness.output<float>("y", shape_of(in));
    harness.call([&] { call(harness.stream(), a, b, y); });
  };
  op.spec = [=](const Values& in, const Values& out) {
    return check(floats(in, "a"), floats(in, "b"), floats(out, "y"));
  };
  return op;
}

/// The caches and lengths of a call. A cache of rank 3 is that of one sequence.
struct Caches {
  explicit Caches(const Values& in) : lengths(in["lengths"].values<std::uint32_t>()) {
    const Shape sides = padded(in["k_cache"], 4);
    shape = {sides[0], sides[1], sides[2], sides[3]};
    require_shape(in, "v_cache", in["k_cache"].shape(), "that of k_cache");
    require_shape(in, "lengths", {shape.sequences}, "one for each sequence of the caches");
    const auto halves = [](const Tensor& cache) {
      return cache.dtype() == Dtype::U16 ? cache.values<std::uint16_t>()
                                         : oracle::to_halves(cache.values<float>());
    };
    k = halves(in["k_cache"]);
    v = halves(in["v_cache"]);
    stored = in["k_cache"].shape();
  }

  /// The shape of so many tokens' keys or queries, in the rank of the caches.
  Shape of_tokens(std::size_t tokens, std::size_t heads) const {
    Shape sides = stored;
    sides.end()[-3] = tokens;
    sides.end()[-2] = heads;
    require_bounded(sides);
    return sides;
  }

  KeysAndValues<View<const std::uint16_t>> place(Harness& harness) const {
    return {harness.input<std::uint16_t>("k_cache", {stored, k}),
            harness.input<std::uint16_t>("v_cache", {stored, v})};
  }

  const Words& lengths;
  KvShape shape;
  Shape stored;
  Halves k;
  Halves v;
};

std::vector<Parameter> with_caches(std::vector<Parameter> parameters,
                                   const std::vector<Dtype>& dtypes, const std::string& what) {
  parameters.insert(
      parameters.end(),
      {{"k_cache", "[sequences, capacity, kv_heads, head_size] " + what, dtypes, {4, 3}},
       {"v_cache", "the same for the values", dtypes, {4, 3}},
       {"lengths", "[sequences] each one's tokens, with those of the call", {Dtype::U32}, {1}}});
  return parameters;
}

std::size_t tokens_to_write(const Values& in, const Caches& caches) {
  const std::size_t tokens = padded(in["k"], 4)[1];
  for (const char* name : {"k", "v"}) {
    require_shape(in, name, caches.of_tokens(tokens, caches.shape.kv_heads),
                  "that of k_cache, with the tokens for its capacity");
  }
  return tokens;
}

Op kv_cache_write_op() {
  Op op = transformer_op(
      "kv_cache_write", "Rounds each sequence's last keys and values into caches of f16",
      kv_cache_write_inputs(),
      with_caches({{"k", "[sequences, tokens, kv_heads, head_size]", {Dtype::F32}, {4, 3}},
                   {"v", "the same for the values", {Dtype::F32}, {4, 3}}},
                  {Dtype::U16, Dtype::F32}, "the bits of f16, or floats"));
  op.oracle = [](const Values& in) {
    Caches caches(in);
    oracle::kv_cache_write(floats(in, "k"), floats(in, "v"), caches.lengths, caches.shape,
                           tokens_to_write(in, caches), caches.k, caches.v);
    return Values{{{"k_cache", {caches.stored, caches.k}}, {"v_cache", {caches.stored, caches.v}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Caches caches(in);
    const std::size_t tokens = tokens_to_write(in, caches);
    const auto k = place(harness, in, "k");
    const auto v = place(harness, in, "v");
    const auto lengths = place<std::uint32_t>(harness, in, "lengths");
    const auto k_cache = harness.state<std::uint16_t>("k_cache", {caches.stored, caches.k});
    const auto v_cache = harness.state<std::uint16_t>("v_cache", {caches.stored, caches.v});
    harness.call([&] {
      kv_cache_write(harness.stream(), k, v, lengths, caches.shape, tokens, k_cache, v_cache);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Caches caches(in);
    const auto check = [&](const std::string& name, const Halves& before) {
      return spec::check_kv_cache_write(floats(in, name), caches.lengths, caches.shape,
                                        tokens_to_write(in, caches), before,
                                        out[name + "_cache"].values<std::uint16_t>());
    };
    const auto wrong = check("k", caches.k);
    return wrong ? wrong : check("v", caches.v);
  };
  return op;
}

Op kv_cache_read_op() {
  Op op =
      transformer_op("kv_cache_read", "Each sequence's last keys and values, from caches of f16",
                     kv_cache_read_inputs(),
                     with_caches({}, {Dtype::U16, Dtype::F32}, "the bits of f16, or floats"));
  op.parameters.push_back({"tokens", "how many to read", {Dtype::U64}, {0}, Tensor::scalar(1)});
  op.oracle = [](const Values& in) {
    const Caches caches(in);
    const Shape shape = caches.of_tokens(in.scalar("tokens"), caches.shape.kv_heads);
    auto read = oracle::kv_cache_read(caches.k, caches.v, caches.lengths, caches.shape,
                                      in.scalar("tokens"));
    return Values{{{"k", {shape, std::move(read.k)}}, {"v", {shape, std::move(read.v)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const Caches caches(in);
    const std::size_t tokens = in.scalar("tokens");
    const auto cache = caches.place(harness);
    const auto lengths = place<std::uint32_t>(harness, in, "lengths");
    const auto k = harness.output<float>("k", caches.of_tokens(tokens, caches.shape.kv_heads));
    const auto v = harness.output<float>("v", caches.of_tokens(tokens, caches.shape.kv_heads));
    harness.call([&] {
      kv_cache_read(harness.stream(), cache.k, cache.v, lengths, caches.shape, tokens, k, v);
    });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Caches caches(in);
    const auto check = [&](const std::string& name, const Halves& cache) {
      return spec::check_kv_cache_read(cache, caches.lengths, caches.shape, in.scalar("tokens"),
                                       floats(out, name));
    };
    const auto wrong = check("k", caches.k);
    return wrong ? wrong : check("v", caches.v);
  };
  return op;
}

AttentionShape attention_shape(const Values& in, const Caches& caches) {
  const Shape q = padded(in["q"], 4);
  require_shape(in, "q", caches.of_tokens(q[1], q[2]), "the sequences and head_size of k_cache");
  return {caches.shape, q[1], q[2]};
}

Op attention_op() {
  Op op = transformer_op(
      "attention", "Causal attention of each sequence's last tokens, with grouped heads",
      attention_inputs(),
      with_caches({{"q", "[sequences, tokens, heads, head_size]", {Dtype::F32}, {4, 3}}},
                  {Dtype::F32, Dtype::U16}, "rounded to f16, or its bits"));
  op.oracle = [](const Values& in) {
    const Caches caches(in);
    return result("y", in["q"].shape(),
                  oracle::attention(floats(in, "q"), caches.k, caches.v, caches.lengths,
                                    attention_shape(in, caches)));
  };
  op.run = [](Harness& harness, const Values& in) {
    const Caches caches(in);
    const AttentionShape shape = attention_shape(in, caches);
    const auto q = place(harness, in, "q");
    const auto cache = caches.place(harness);
    const auto lengths = place<std::uint32_t>(harness, in, "lengths");
    const auto y = harness.output<float>("y", in["q"].shape());
    // Otherwise the stream allocates just what the call needs, and a read past that shows.
    if (shape.cache.capacity % 2 == 0) harness.workspace(transformer_workspace_bytes(shape));
    harness.call([&] { attention(harness.stream(), q, cache.k, cache.v, lengths, shape, y); });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Caches caches(in);
    return spec::check_attention(floats(in, "q"), caches.k, caches.v, caches.lengths,
                                 attention_shape(in, caches), floats(out, "y"));
  };
  return op;
}

}  // namespace

void add_transformer_cases(OpList& list) {
  list.add(matmul_op());
  list.add(rms_norm_op());
  list.add(rope_op());
  list.add(silu_op());
  list.add(pair_op("add", "y = a + b, element by element", oracle::elementwise_add, add,
                   spec::check_add));
  list.add(pair_op("mul", "y = a * b, element by element", oracle::elementwise_mul, mul,
                   spec::check_mul));
  list.add(kv_cache_write_op());
  list.add(kv_cache_read_op());
  list.add(attention_op());
}

}  // namespace myelin::verify
