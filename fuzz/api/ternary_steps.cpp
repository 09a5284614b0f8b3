#include <myelin/oracle/ternary.hpp>
#include <myelin/ternary.hpp>

#include "call.hpp"
#include "steps.hpp"

namespace myelin::fuzz {
namespace {

struct Weights {
  Home home;
  TernaryMatrix model;
  TernaryWeights device;
};
using Shelf = std::vector<Weights>;

/// A shape, with the lengths of its arrays. Those that overflow are the largest size.
struct Matrix {
  explicit Matrix(Session& session)
      : shape{session.size(16, 33), session.size(128, 257),
              session.choices.pick<std::size_t>(
                  {128, 128, 128, 256, 256, 1, 17, 48, 0, ~std::size_t{0}})},
        elements(times(shape.rows, shape.columns)),
        words(times(shape.rows, shape.words_per_row())),
        scales(shape.group_size == 0 ? 0 : times(shape.rows, shape.groups_per_row())) {}

  TernaryShape shape;
  std::size_t elements;
  std::size_t words;
  std::size_t scales;
};

void pack_bits(Session& session) {
  Call call(session, "pack_binary", {});
  const auto values = call.whole_input<std::uint8_t>(session.size(32, 200));
  const std::size_t count = ceil_div(values.values.size(), kBitsPerWord);
  auto words = call.output<std::uint32_t>(count);
  if (call.run([&] { pack_binary(call.stream(), values.view, words.view); },
               [&] { words.values = pack_binary(call.context(), values.values); })) {
    call.expect(words, count, [&] { return oracle::pack_binary(values.values); });
  }
}

void unpack_bits(Session& session) {
  const std::size_t count = session.size(32, 200);
  const std::size_t needed = ceil_div(count, kBitsPerWord);
  Call call(session, "unpack_binary", {count});
  const auto words = call.input<std::uint32_t>(needed);
  auto values = call.output<std::uint8_t>(count);
  if (call.run([&] { unpack_binary(call.stream(), words.view, count, values.view); },
               [&] { values.values = unpack_binary(call.context(), words.values, count); })) {
    call.expect(values, count, [&] { return oracle::unpack_binary(words.first(needed), count); });
  }
}

void pack_trits(Session& session) {
  const Matrix matrix(session);
  const std::size_t rows = matrix.shape.rows;
  const std::size_t columns = matrix.shape.columns;
  Call call(session, "pack_ternary", {rows, columns});
  const auto values = call.input<std::int8_t>(matrix.elements);
  auto words = call.output<std::uint32_t>(matrix.words);
  if (call.run(
          [&] { pack_ternary(call.stream(), values.view, rows, columns, words.view); },
          [&] { words.values = pack_ternary(call.context(), values.values, rows, columns); })) {
    call.expect(words, matrix.words,
                [&] { return oracle::pack_ternary(values.first(matrix.elements), rows, columns); });
  }
}

void unpack_trits(Session& session) {
  const Matrix matrix(session);
  const std::size_t rows = matrix.shape.rows;
  const std::size_t columns = matrix.shape.columns;
  Call call(session, "unpack_ternary", {rows, columns});
  const auto words = call.input<std::uint32_t>(matrix.words);
  auto values = call.output<std::int8_t>(matrix.elements);
  if (call.run(
          [&] { unpack_ternary(call.stream(), words.view, rows, columns, values.view); },
          [&] { values.values = unpack_ternary(call.context(), words.values, rows, columns); })) {
    call.expect(values, matrix.elements,
                [&] { return oracle::unpack_ternary(words.first(matrix.words), rows, columns); });
  }
}

void quantize(Session& session) {
  const Matrix matrix(session);
  const TernaryShape& shape = matrix.shape;
  Call call(session, "ternary_quantize", {shape.rows, shape.columns});
  if (shape.group_size == 0) call.must_refuse("a group size of 0");
  const auto weights = call.input<float>(matrix.elements);
  auto words = call.output<std::uint32_t>(matrix.words);
  auto scales = call.output<float>(matrix.scales);
  const auto on_host = [&] {
    TernaryMatrix result = ternary_quantize(call.context(), weights.values, shape);
    words.values = std::move(result.words);
    scales.values = std::move(result.scales);
  };
  if (!call.run(
          [&] { ternary_quantize(call.stream(), weights.view, shape, words.view, scales.view); },
          on_host)) {
    return;
  }
  const auto exact = [&] {
    return oracle::ternary_quantize(weights.first(matrix.elements), shape);
  };
  call.expect(words, matrix.words, [&] { return exact().words; });
  call.expect(scales, matrix.scales, [&] { return exact().scales; });
}

void make_weights(Session& session, Shelf& shelf) {
  const Matrix matrix(session);
  const TernaryShape& shape = matrix.shape;
  Call call(session, "TernaryWeights", {shape.rows, shape.columns});
  if (shape.group_size == 0) call.must_refuse("a group size of 0");
  const auto words = call.input<std::uint32_t>(matrix.words);
  const auto scales = call.input<float>(matrix.scales);
  TernaryMatrix model{shape, words.values, scales.values};
  std::vector<TernaryWeights> made;
  if (!call.run([&] { made.emplace_back(call.stream(), shape, words.view, scales.view); },
                [&] { made.emplace_back(call.context(), model); })) {
    return;
  }
  model.words.resize(matrix.words);
  model.scales.resize(matrix.scales);
  // Moving copies, so the one that was moved from is as good as the other.
  const TernaryWeights other = std::move(made[0]);  // NOLINT(*move-const-arg)
  shelf.push_back({call.home(), std::move(model), session.choices.one_in(2) ? other : made[0]});
}

template <class T>
void multiply(Session& session, Shelf& shelf) {
  constexpr bool kInt8 = std::is_same_v<T, std::int8_t>;
  if (shelf.empty() || session.choices.one_in(4)) make_weights(session, shelf);
  if (shelf.empty()) return;
  const Weights& weights = session.choices.one_in(4) ? session.any_of(shelf) : shelf.back();
  const TernaryShape& shape = weights.model.shape;
  const bool is_gemv = session.choices.one_in(2);
  const std::size_t batch = is_gemv ? 1 : session.size(8, 17);
  const auto mode =
      static_cast<TernaryMode>(session.choices.pick({0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, -1}));
  const std::size_t inputs = times(shape.columns, batch);
  const std::size_t outputs = times(shape.rows, batch);

  Call call(session, is_gemv ? "ternary_gemv" : "ternary_gemm", {shape.rows, shape.columns, batch});
  if (call.home() != weights.home) call.must_refuse("another context's weights");
  if (mode < TernaryMode::Limbs || mode > TernaryMode::ChainSkipZeros) call.must_refuse("no mode");
  is_refused(session, [&] { call.uses_workspace(ternary_workspace_bytes(shape, batch)); });
  const auto x = call.input<T>(inputs);
  const auto factors =
      kInt8 && session.choices.one_in(2) ? call.optional_input<float>(batch) : Input<float>{};
  auto y = call.output<float>(outputs);

  // Each form and the oracle take x, then for int8 its factors, then the rest.
  const auto with_x = [](const auto& function, auto activations, [[maybe_unused]] auto scales) {
    if constexpr (kInt8) {
      return function(activations, scales);
    } else {
      return function(activations);
    }
  };
  const auto on_stream = [&](auto... in) {
    is_gemv ? ternary_gemv(call.stream(), weights.device, in..., y.view, mode)
            : ternary_gemm(call.stream(), weights.device, in..., batch, y.view, mode);
  };
  const auto on_host = [&](auto... in) {
    y.values = is_gemv ? ternary_gemv(call.context(), weights.device, in..., mode)
                       : ternary_gemm(call.context(), weights.device, in..., batch, mode);
  };
  const auto exact = [&](auto... in) {
    return oracle::ternary_gemm(weights.model, in..., batch, mode);
  };
  if (call.run([&] { with_x(on_stream, x.view, factors.view); },
               [&] { with_x(on_host, std::span(x.values), std::span(factors.values)); })) {
    call.expect(y, outputs, [&] {
      return with_x(exact, x.first(inputs), factors.first(factors.values.empty() ? 0 : batch));
    });
  }
}

}  // namespace

std::vector<Step> ternary_steps() {
  const auto shelf = std::make_shared<Shelf>();
  const Step floats{"multiply floats", [=](Session& session) { multiply<float>(session, *shelf); }};
  const Step int8{"multiply int8",
                  [=](Session& session) { multiply<std::int8_t>(session, *shelf); }};
  return {floats,
          int8,
          floats,
          int8,
          {"make weights", [=](Session& session) { make_weights(session, *shelf); }},
          {"quantize", quantize},
          {"pack bits", pack_bits},
          {"unpack bits", unpack_bits},
          {"pack trits", pack_trits},
          {"unpack trits", unpack_trits}};
}

}  // namespace myelin::fuzz
