#include "verify/cases/similarity.hpp"

#include <myelin/oracle/similarity.hpp>
#include <myelin/similarity.hpp>
#include <myelin/spec/similarity.hpp>

#include "verify/cases/shapes.hpp"

namespace myelin::verify {
namespace {

Shape checked_result(const char* name, std::size_t rows, std::size_t columns) {
  if (columns != 0 && rows > kMostResultElements / columns) {
    reject(name, " would be ", rows, " x ", columns, ", but the limit is 2^30 elements");
  }
  return {rows, columns};
}

struct Vectors {
  explicit Vectors(const Values& in)
      : queries(in["queries"].values<float>()),
        keys(in["keys"].values<float>()),
        shape{rows_of(in["queries"]), rows_of(in["keys"]), columns_of(in["queries"])} {
    require_shape(in, "keys", {shape.keys, shape.dim}, "a key is as long as a query");
    if (shape.dim == 0) reject("a vector must have at least one element");
  }

  Shape pairs(const char* name) const { return checked_result(name, shape.queries, shape.keys); }

  const std::vector<float>& queries;
  const std::vector<float>& keys;
  CosineShape shape;
};

/// The same on the device.
struct Resident {
  Resident(Harness& harness, const Values& in, std::int64_t k)
      : shape(Vectors(in).shape),
        queries(harness.input<float>("queries", in["queries"])),
        keys(harness.input<float>("keys", in["keys"])) {
    // Otherwise the stream allocates just what the call needs, and a read past that shows.
    if (shape.keys % 2 == 0) harness.workspace(cosine_workspace_bytes(shape, k));
  }

  CosineShape shape;
  View<const float> queries;
  View<const float> keys;
};

Op similarity_op(const char* name, const char* summary) {
  return {name,
          "similarity",
          summary,
          {{"queries", "[Q, dim]", {Dtype::F32}, {2}}, {"keys", "[N, dim]", {Dtype::F32}, {2}}}};
}

Op batched_op() {
  Op op = similarity_op("cosine_batched", "scores[Q, N], the cosine of each query with each key");
  op.draw = draw_cosine_batched;
  op.oracle = [](const Values& in) {
    const Vectors v(in);
    return Values{
        {{"scores", {v.pairs("scores"), oracle::cosine_batched(v.queries, v.keys, v.shape)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto scores = harness.output<float>("scores", Vectors(in).pairs("scores"));
    const Resident on(harness, in, 0);
    harness.call([&] { cosine_batched(harness.stream(), on.queries, on.keys, on.shape, scores); });
  };
  op.spec = [](const Values& in, const Values& out) {
    const Vectors v(in);
    return spec::check_cosine_batched(v.queries, v.keys, v.shape, out["scores"].values<float>());
  };
  op.workloads = cosine_batched_workloads();
  return op;
}

struct Search : Vectors {
  explicit Search(const Values& in)
      : Vectors(in),
        k(in["k"].values<std::int32_t>().at(0)),
        slots(checked_result("indices", shape.queries, std::max<std::int64_t>(k, 0))),
        wants_all(in.word("all_scores") == "yes" && k > 0) {}

  std::int64_t k;
  Shape slots;
  bool wants_all;
};

Values top_k_oracle(const Values& in) {
  const Search s(in);
  Neighbours best = oracle::cosine_top_k(s.queries, s.keys, s.shape, s.k);
  Values out{{{"indices", {s.slots, std::move(best.indices)}},
              {"scores", {s.slots, std::move(best.scores)}}}};
  if (s.wants_all) {
    out.tensors.emplace("all_scores", Tensor{s.pairs("all_scores"),
                                             oracle::cosine_batched(s.queries, s.keys, s.shape)});
  }
  return out;
}

void run_top_k(Harness& harness, const Values& in) {
  const Search s(in);
  const Resident on(harness, in, s.k);
  const auto indices = harness.output<std::int32_t>("indices", s.slots);
  const auto scores = harness.output<float>("scores", s.slots);
  const auto all =
      s.wants_all ? harness.output<float>("all_scores", s.pairs("all_scores")) : View<float>();
  Stream& stream = harness.stream();
  if (in.word("index") == "no") {
    harness.call(
        [&] { cosine_top_k(stream, on.queries, on.keys, s.shape, s.k, indices, scores, all); });
    return;
  }
  const CosineIndex index(stream, on.keys, s.shape.keys, s.shape.dim);
  harness.call(
      [&] { cosine_top_k(stream, index, on.queries, s.shape.queries, s.k, indices, scores, all); });
  stream.synchronize();
}

Op top_k_op() {
  Op op = similarity_op("cosine_top_k", "indices[Q, k] and scores[Q, k] of each query's best keys");
  op.parameters.insert(
      op.parameters.end(),
      {{"k", "slots for each query; none if it is 0 or less", {Dtype::I32}, {0}},
       {.name = "index", .help = "whether to prepare the keys first", .words = {"yes", "no"}},
       {.name = "all_scores",
        .help = "whether to give [Q, N] scores too",
        .words = {"no", "yes"}}});
  op.draw = draw_cosine_top_k;
  op.oracle = top_k_oracle;
  op.run = run_top_k;
  op.spec = [](const Values& in, const Values& out) {
    const Search s(in);
    if (s.wants_all) {
      const auto& all = out["all_scores"].values<float>();
      if (auto wrong = spec::check_cosine_batched(s.queries, s.keys, s.shape, all)) return wrong;
    }
    return spec::check_cosine_top_k(
        s.queries, s.keys, s.shape, s.k,
        {out["indices"].values<std::int32_t>(), out["scores"].values<float>()});
  };
  op.workloads = cosine_top_k_workloads();
  return op;
}

Op bounds_op() {
  Op op = similarity_op("cosine_bounds", "bounds[Q, N] that an index's filter puts on the scores");
  op.draw = draw_cosine_bounds;
  op.oracle = [](const Values& in) {
    const Vectors v(in);
    return Values{
        {{"bounds", {v.pairs("bounds"), oracle::cosine_bounds(v.queries, v.keys, v.shape)}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const auto bounds = harness.output<float>("bounds", Vectors(in).pairs("bounds"));
    const Resident on(harness, in, 0);
    Stream& stream = harness.stream();
    const CosineIndex index(stream, on.keys, on.shape.keys, on.shape.dim);
    harness.call([&] { cosine_bounds(stream, index, on.queries, on.shape.queries, bounds); });
    stream.synchronize();
  };
  op.spec = [](const Values& in, const Values& out) {
    const Vectors v(in);
    return spec::check_cosine_bounds(v.queries, v.keys, v.shape, out["bounds"].values<float>());
  };
  op.workloads = cosine_bounds_workloads();
  return op;
}

}  // namespace

void add_similarity_cases(OpList& list) {
  list.add(batched_op());
  list.add(top_k_op());
  list.add(bounds_op());
}

}  // namespace myelin::verify
