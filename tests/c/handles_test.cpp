// The functions that no op's case calls: those that make handles, defaults and sizes.
#include <myelin/oracle.hpp>

#include "session.hpp"
#include "to_c.hpp"

namespace myelin::test {
namespace {

template <class Array, class T>
Array array(const std::vector<T>& values) {
  return {values.data(), values.size()};
}

TEST_CASE("ternary weights from either side give the oracle's product") {
  Session c;
  const TernaryShape shape{3, 40, 16};
  oracle::Random random(1);
  const TernaryMatrix matrix = oracle::ternary_quantize(random.uniforms(120), shape);
  const std::vector<float> x = random.uniforms(40);
  myelin_ternary_weights* both[2]{};
  ok(myelin_ternary_weights_from_host(c.context, to_c(shape), array<myelin_u32_in>(matrix.words),
                                      array<myelin_f32_in>(matrix.scales), &both[0]));
  ok(myelin_ternary_weights_from_device(c.stream, to_c(shape), {c.upload(matrix.words), 9},
                                        {c.upload(matrix.scales), 9}, &both[1]));
  for (myelin_ternary_weights* weights : both) {
    auto* const y = c.allocate<float>(3);
    ok(myelin_ternary_gemv(c.stream, weights, {c.upload(x), 40}, {y, 3}, MYELIN_TERNARY_LIMBS));
    CHECK(c.download(y, 3) == oracle::ternary_gemv(matrix, x));
    myelin_ternary_weights_destroy(weights);
  }
}

TEST_CASE("an index from either side, or from a file, finds the oracle's neighbours") {
  Session c;
  oracle::Random random(2);
  const std::vector<float> keys = random.uniforms(50);
  const std::vector<float> query = random.uniforms(5);
  const TemporaryFolder folder;
  const std::string file = folder.path() / "keys.index";
  myelin_cosine_index* all[3]{};
  CHECK(myelin_cosine_index_load(c.context, file.c_str(), &all[2]) == MYELIN_INVALID_INPUT);
  ok(myelin_cosine_index_from_host(c.context, array<myelin_f32_in>(keys), 10, 5, &all[0]));
  ok(myelin_cosine_index_from_device(c.stream, {c.upload(keys), 50}, 10, 5, &all[1]));
  ok(myelin_cosine_index_save(c.context, all[0], file.c_str()));
  ok(myelin_cosine_index_load(c.context, file.c_str(), &all[2]));
  for (myelin_cosine_index* index : all) {
    std::pair<std::size_t, std::size_t> size;
    ok(myelin_cosine_index_size(index, &size.first, &size.second));
    CHECK((size.first == 10 && size.second == 5));
    auto* const best = c.allocate<std::int32_t>(3);
    ok(myelin_cosine_top_k_indexed(c.stream, index, {c.upload(query), 5}, 1, 3, {best, 3},
                                   {c.allocate<float>(3), 3}, {}));
    CHECK(c.download(best, 3) == oracle::cosine_top_k(query, keys, {1, 10, 5}, 3).indices);
    myelin_cosine_index_destroy(index);
  }
}

TEST_CASE("dense and sparse synapses give the same currents") {
  Session c;
  const std::vector<float> dense{1, 0, 2, 0, 4, 0};
  const std::vector<float> sparse{1, 2, 4};
  const std::vector<std::uint64_t> starts{0, 2, 3};
  const std::vector<std::uint32_t> columns{0, 2, 1};
  myelin_synapses* all[3]{};
  ok(myelin_synapses_from_host(c.context, array<myelin_f32_in>(dense), 2, 3, {}, {}, &all[0]));
  ok(myelin_synapses_from_device(c.stream, {c.upload(dense), 6}, 2, 3, &all[1]));
  ok(myelin_synapses_from_host(c.context, array<myelin_f32_in>(sparse), 2, 3,
                               array<myelin_u64_in>(starts), array<myelin_u32_in>(columns),
                               &all[2]));
  const myelin_signal input{.values = {c.upload(std::vector<float>{1, 10, 100}), 3}};
  for (myelin_synapses* synapses : all) {
    auto* const currents = c.allocate<float>(2);
    ok(myelin_synaptic_current(c.stream, synapses, input, 1, {}, {currents, 2}));
    CHECK(c.download(currents, 2) == std::vector<float>{201, 40});
    myelin_synapses_destroy(synapses);
  }
}

TEST_CASE("the solver gives a model, and stops when it is told to") {
  Session c;
  std::vector<std::int32_t> literals{1, 0, -2, 0, -1, 3, 0};
  myelin_sat_options options = myelin_default_sat_options();
  options.walkers = 2;
  options.first_walker = 40;
  std::vector<std::uint8_t> values(3);
  myelin_sat_result result{};
  const auto solve = [&](std::size_t room) {
    return myelin_sat_solve(c.context, {3, array<myelin_i32_in>(literals)}, options,
                            {values.data(), room}, &result);
  };
  CHECK(solve(2) == MYELIN_INVALID_INPUT);
  ok(solve(3));
  CHECK(result.end == MYELIN_SAT_SOLVED);
  CHECK(result.walker / 2 == 20);
  CHECK(values == std::vector<std::uint8_t>{1, 0, 1});

  literals.insert(literals.end(), {-3, 0});
  options.max_flips = 50;
  ok(solve(3));
  CHECK(result.end == MYELIN_SAT_FLIP_LIMIT);
  CHECK(result.false_clauses == 1);
  CHECK(result.progress.flips == 50);

  myelin_sat_progress heard{};
  options = myelin_default_sat_options();
  options.walkers = 2;
  options.user = &heard;
  options.progress = [](void* user, const myelin_sat_progress* progress) {
    *static_cast<myelin_sat_progress*>(user) = *progress;
    return false;
  };
  ok(solve(3));
  CHECK(result.end == MYELIN_SAT_STOPPED);
  CHECK(heard.fewest_false_clauses == 1);
}

TEST_CASE("a wrapped stream takes the caller's workspace") {
  Session c;
  void* native = &c;
  ok(myelin_stream_native(c.stream, &native));
  myelin_stream* wrapped = nullptr;
  ok(myelin_stream_wrap(c.context, native, &wrapped));
  std::size_t bytes = 0;
  ok(myelin_sort_workspace_bytes(3, false, &bytes));
  const myelin_items_in keys{c.upload(std::vector{3, -1, 2}), 3, MYELIN_I32};
  auto* const sorted = c.allocate<int>(3);
  auto* const workspace = c.allocate<char>(bytes);
  ok(myelin_stream_use_workspace(wrapped, workspace, 1));
  CHECK(myelin_sort(wrapped, keys, {sorted, 3}, 32) == MYELIN_INVALID_INPUT);
  ok(myelin_stream_use_workspace(wrapped, workspace, bytes));
  ok(myelin_sort(wrapped, keys, {sorted, 3}, 32));
  CHECK(c.download(sorted, 3) == std::vector{-1, 2, 3});
  CHECK(myelin_stream_reserve_workspace(c.stream, std::size_t{1} << 55) == MYELIN_OUT_OF_MEMORY);
  myelin_stream_destroy(wrapped);
}

TEST_CASE("sizes, frequencies and defaults are those of C++") {
  Session c;
  const auto bytes = [](auto function, auto... arguments) {
    std::size_t result = 0;
    ok(function(arguments..., &result));
    return result;
  };
  const TernaryShape ternary{300, 700, 128};
  const CosineShape cosine{3, 5000, 70};
  const ScoreShape scores{7, 5000};
  const RunShape run{900, 3, 2};
  const AttentionShape attention{{2, 900, 2, 64}, 1, 4};
  CHECK(bytes(myelin_ternary_workspace_bytes, to_c(ternary), 9) ==
        ternary_workspace_bytes(ternary, 9));
  CHECK(bytes(myelin_cosine_workspace_bytes, to_c(cosine), 9) == cosine_workspace_bytes(cosine, 9));
  CHECK(bytes(myelin_routing_workspace_bytes, to_c(scores)) == routing_workspace_bytes(scores));
  CHECK(bytes(myelin_spiking_workspace_bytes, to_c(run)) == spiking_workspace_bytes(run));
  CHECK(bytes(myelin_primitives_workspace_bytes, 90000) == primitives_workspace_bytes(90000));
  CHECK(bytes(myelin_sort_workspace_bytes, 90000, true) == sort_workspace_bytes(90000, true));
  CHECK(bytes(myelin_transformer_workspace_bytes, to_c(attention)) ==
        transformer_workspace_bytes(attention));

  const Cnf cnf{40, {1, -40, 0}};
  myelin_sat_formula* formula = nullptr;
  ok(myelin_sat_formula_from_host(c.context, {40, array<myelin_i32_in>(cnf.literals)}, &formula));
  CHECK(bytes(myelin_sat_workspace_bytes, formula, 5) == sat_workspace_bytes({context(), cnf}, 5));
  myelin_sat_formula_destroy(formula);

  std::vector<std::uint64_t> frequencies(4);
  ok(myelin_rope_frequencies(500, {frequencies.data(), 4}));
  CHECK(frequencies == rope_frequencies(4, 500));
  CHECK(std::string(myelin_version()) == version());

  const myelin_lif lif = myelin_default_lif();
  CHECK(std::vector{lif.decay.all, lif.threshold.all, lif.reset.all, lif.gain.all, lif.floor} ==
        std::vector<float>{0.85F, 1, 0, 1, FiringRule().floor});
  CHECK(oracle::same_bits(lif.bias.all, -0.0F));
  CHECK(lif.refractory_ticks == 2);
  CHECK(myelin_default_gif().adaptation_threshold == Gif().adaptation_threshold);
  CHECK(myelin_default_stdp_rule().depression == StdpRule().depression);
  CHECK(myelin_default_sat_options().max_seconds == SatOptions().max_seconds);
}

}  // namespace
}  // namespace myelin::test
