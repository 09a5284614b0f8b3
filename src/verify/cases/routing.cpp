#include "verify/cases/routing.hpp"

#include <myelin/oracle/routing.hpp>
#include <myelin/routing.hpp>
#include <myelin/spec/routing.hpp>

#include "verify/cases/shapes.hpp"

namespace myelin::verify {
namespace {

using Floats = std::vector<float>;
using Finding = std::optional<spec::Violation>;

void put(Values& values, const std::string& prefix, const SumAndMax& total) {
  values.tensors.emplace(prefix + "sum", float_scalar(total.sum));
  values.tensors.emplace(prefix + "max", float_scalar(total.max));
}
SumAndMax total_in(const Values& values, const std::string& prefix) {
  return {number(values, prefix + "sum"), number(values, prefix + "max")};
}

void put(Values& values, const std::string& prefix, const Winner& winner) {
  values.tensors.emplace(prefix + "index", Tensor({}, std::vector{winner.index}));
  values.tensors.emplace(prefix + "score", float_scalar(winner.score));
}
Winner winner_in(const Values& values, const std::string& prefix) {
  return {values[prefix + "index"].values<std::uint32_t>().at(0), number(values, prefix + "score")};
}

/// For half the sizes. Otherwise the stream allocates just what the call needs, and a read past
/// that shows.
void lend_workspace(Harness& harness, const ScoreShape& shape, std::size_t size) {
  if (size % 2 == 0) harness.workspace(routing_workspace_bytes(shape));
}

/// The arguments of an op on two vectors and a float.
struct Vectors {
  Vectors(const Values& arguments, VectorNames given)
      : in(arguments),
        names(std::move(given)),
        first(floats(in, names.first)),
        second(floats(in, names.second)),
        scalar(number(in, names.scalar)) {
    require_shape(in, names.second, {first.size()}, "one for each element of " + names.first);
  }

  std::pair<View<const float>, View<const float>> place(Harness& harness) const {
    return {harness.input<float>(names.first, in[names.first]),
            harness.input<float>(names.second, in[names.second])};
  }

  const Values& in;
  VectorNames names;
  const Floats& first;
  const Floats& second;
  float scalar;
};

ScoreShape shape_of(const Values& in, const std::string& name) {
  return {rows_of(in[name]), columns_of(in[name]),
          in.word("kind") == "logits" ? ScoreKind::Logits : ScoreKind::Probabilities};
}

/// A biased score has one right value, which the case of neuro_bias_logits holds the oracle to.
Floats biased_scores(const Values& in, RowParts parts) {
  if (!parts.argmax || floats(in, "bias").empty()) return floats(in, "scores");
  require_shape(in, "bias", in["scores"].shape(), "one for each score");
  return oracle::neuro_bias_logits(floats(in, "scores"), floats(in, "bias"),
                                   number(in, "bias_scale"));
}

/// Top-k, entropy, or both with the adjusted argmax.
class Routing {
 public:
  Routing(const Values& arguments, RowParts parts)
      : in_(arguments),
        parts_(parts),
        scores_(biased_scores(in_, parts)),
        shape_(shape_of(in_, "scores")),
        k_(parts.top_k ? in_.scalar("k") : 0),
        prefix_(parts.argmax ? "entropy_" : "") {
    const std::size_t per_row = std::max<std::size_t>(k_, parts.entropy ? 1 : 0);
    if (per_row != 0 && shape_.rows > kMostResultElements / per_row) {
      reject("a result would be ", shape_.rows, " x ", per_row, ", but the limit is 2^30 elements");
    }
    if (parts.argmax) require_shape(in_, "state", {shape_.rows}, "one for each row of scores");
  }

  Values oracle() const {
    FusedRouting result;
    if (parts_.argmax) {
      const Vectors nodes(in_, argmax_names());
      result = oracle::fused_routing(scores_, shape_, k_, nodes.first, nodes.second, nodes.scalar);
    } else if (parts_.top_k) {
      result.routes = oracle::routing_top_k(scores_, shape_, k_);
    } else {
      result.entropy = oracle::routing_entropy(scores_, shape_);
    }
    Values out;
    if (parts_.top_k) out.tensors.emplace("indices", Tensor(slots(), result.routes.indices));
    if (wants("probabilities"))
      out.tensors.emplace("probabilities", Tensor(slots(), result.routes.probabilities));
    if (wants("entropies"))
      out.tensors.emplace("entropies", Tensor({shape_.rows}, result.entropy.rows));
    if (parts_.entropy) put(out, prefix_, result.entropy.total);
    if (parts_.argmax) put(out, "winner_", result.winner);
    return out;
  }

  Finding judge(const Values& out) const {
    Finding wrong;
    if (parts_.top_k) {
      wrong = spec::check_routing_top_k(
          scores_, shape_, k_,
          {out["indices"].values<std::int32_t>(),
           wants("probabilities") ? floats(out, "probabilities") : Floats()});
    }
    if (!wrong && parts_.entropy) {
      // Where the rows are no result, the oracle's stand in, and are judged too.
      const Floats rows = wants("entropies") ? floats(out, "entropies")
                                             : oracle::routing_entropy(scores_, shape_).rows;
      wrong = spec::check_routing_entropy(scores_, shape_, {rows, total_in(out, prefix_)});
    }
    if (wrong || !parts_.argmax) return wrong;
    const Vectors nodes(in_, argmax_names());
    return spec::check_adjusted_argmax(nodes.first, nodes.second, nodes.scalar,
                                       winner_in(out, "winner_"));
  }

  void run(Harness& harness) const {
    Stream& stream = harness.stream();
    const auto scores = harness.input<float>("scores", in_["scores"]);
    RoutingOutputs out;
    if (parts_.top_k) out.indices = harness.output<std::int32_t>("indices", slots());
    if (wants("probabilities")) out.probabilities = harness.output<float>("probabilities", slots());
    if (wants("entropies")) out.entropies = harness.output<float>("entropies", {shape_.rows});
    if (parts_.entropy) {
      out.entropy_sum = harness.output<float>(prefix_ + "sum", {});
      out.entropy_max = harness.output<float>(prefix_ + "max", {});
    }
    // With no k and no columns, nothing limits the rows.
    if (parts_.entropy || k_ != 0) lend_workspace(harness, shape_, shape_.rows);

    if (parts_.argmax) {
      const Vectors nodes(in_, argmax_names());
      const auto views = nodes.place(harness);
      const auto bias = harness.input<float>("bias", in_["bias"]);
      out.winner_index = harness.output<std::uint32_t>("winner_index", {});
      out.winner_score = harness.output<float>("winner_score", {});
      harness.call([&] {
        fused_routing(stream, scores, bias, number(in_, "bias_scale"), shape_, k_, views.first,
                      views.second, nodes.scalar, out);
      });
    } else if (parts_.top_k) {
      harness.call(
          [&] { routing_top_k(stream, scores, shape_, k_, out.indices, out.probabilities); });
    } else {
      harness.call([&] {
        routing_entropy(stream, scores, shape_, out.entropy_sum, out.entropy_max, out.entropies);
      });
    }
  }

 private:
  bool wants(const std::string& result) const {
    return in_.words.contains(result) && in_.word(result) == "yes";
  }
  Shape slots() const { return with_columns(in_["scores"], k_); }

  const Values& in_;
  RowParts parts_;
  Floats scores_;
  ScoreShape shape_;
  std::size_t k_;
  std::string prefix_;
};

Parameter vector_parameter(const std::string& name, const std::string& help) {
  return {name, help, {Dtype::F32}, {1}};
}

std::vector<Parameter> argmax_parameters() {
  return {vector_parameter("state", "[n] a score for each node"),
          vector_parameter("adaptation", "[n] what is held against each node"),
          {"scale", "the weight of the adaptation", {Dtype::F32}, {0}, float_scalar(0.22F)}};
}

Op row_op(std::string name, std::string summary, const std::string& scores, RowParts parts) {
  Op op{std::move(name), "routing", std::move(summary)};
  op.parameters = {{scores, "[rows, columns], or one row", {Dtype::F32}, {2, 1}},
                   {.name = "kind", .help = "what they are", .words = {"logits", "probabilities"}}};
  const auto add_choice = [&](const char* result, const char* help) {
    op.parameters.push_back({.name = result, .help = help, .words = {"yes", "no"}});
  };
  if (parts.top_k) {
    op.parameters.push_back({"k", "how many columns to choose in each row", {Dtype::U64}, {0}});
    add_choice("probabilities", "whether to give those of the chosen");
  }
  if (parts.entropy) add_choice("entropies", "whether to give that of each row");
  if (parts.argmax) {
    std::ranges::copy(argmax_parameters(), std::back_inserter(op.parameters));
    op.parameters.push_back(
        {"bias", "as the scores, or [] for none", {Dtype::F32}, {2, 1}, Tensor({0}, Floats())});
    op.parameters.push_back(
        {"bias_scale", "the weight of the bias", {Dtype::F32}, {0}, float_scalar(1)});
  }
  op.draw = [=](Choices& choices) { return draw_rows(choices, scores, parts); };
  op.workloads = row_workloads(scores, parts);
  return op;
}

Op softmax_op() {
  Op op = row_op("softmax", "y = exp(x - max) / sum, along each row", "x", {});
  op.oracle = [](const Values& in) {
    return Values{{{"y", {in["x"].shape(), oracle::softmax(floats(in, "x"), shape_of(in, "x"))}}}};
  };
  op.run = [](Harness& harness, const Values& in) {
    const ScoreShape shape = shape_of(in, "x");
    const auto x = harness.input<float>("x", in["x"]);
    const auto y = harness.output<float>("y", in["x"].shape());
    if (!x.empty()) lend_workspace(harness, shape, shape.rows);
    harness.call([&] { softmax(harness.stream(), x, shape, y); });
  };
  op.spec = [](const Values& in, const Values& out) {
    return spec::check_softmax(floats(in, "x"), shape_of(in, "x"), floats(out, "y"));
  };
  return op;
}

Op routing_op(std::string name, std::string summary, RowParts parts) {
  Op op = row_op(std::move(name), std::move(summary), "scores", parts);
  op.oracle = [=](const Values& in) { return Routing(in, parts).oracle(); };
  op.run = [=](Harness& harness, const Values& in) { Routing(in, parts).run(harness); };
  op.spec = [=](const Values& in, const Values& out) { return Routing(in, parts).judge(out); };
  return op;
}

/// The parameters are two vectors and a float.
Op vector_op(std::string name, std::string summary, std::vector<Parameter> parameters,
             Values (*oracle)(const Vectors&), void (*run)(Harness&, const Vectors&),
             Finding (*judge)(const Vectors&, const Values&)) {
  const VectorNames names{parameters[0].name, parameters[1].name, parameters[2].name};
  Op op{std::move(name), "routing", std::move(summary), std::move(parameters)};
  op.draw = [=](Choices& choices) { return draw_vectors(choices, names); };
  op.oracle = [=](const Values& in) { return oracle({in, names}); };
  op.run = [=](Harness& harness, const Values& in) { run(harness, {in, names}); };
  op.spec = [=](const Values& in, const Values& out) { return judge({in, names}, out); };
  op.workloads = vector_workloads(names);
  return op;
}

Op argmax_op() {
  return vector_op(
      "adjusted_argmax", "The first of the largest of state - scale * adaptation",
      argmax_parameters(),
      [](const Vectors& in) {
        Values out;
        put(out, "", oracle::adjusted_argmax(in.first, in.second, in.scalar));
        return out;
      },
      [](Harness& harness, const Vectors& in) {
        const auto views = in.place(harness);
        const auto index = harness.output<std::uint32_t>("index", {});
        const auto score = harness.output<float>("score", {});
        lend_workspace(harness, {}, in.first.size());
        harness.call([&] {
          adjusted_argmax(harness.stream(), views.first, views.second, in.scalar, index, score);
        });
      },
      [](const Vectors& in, const Values& out) {
        return spec::check_adjusted_argmax(in.first, in.second, in.scalar, winner_in(out, ""));
      });
}

Op bias_op() {
  return vector_op(
      "neuro_bias_logits", "biased = logits + scale * bias",
      {vector_parameter("logits", "[n]"),
       vector_parameter("bias", "[n]"),
       {"scale", "the weight of the bias", {Dtype::F32}, {0}}},
      [](const Vectors& in) {
        Floats biased = oracle::neuro_bias_logits(in.first, in.second, in.scalar);
        return Values{{{"biased", {{in.first.size()}, std::move(biased)}}}};
      },
      [](Harness& harness, const Vectors& in) {
        const auto views = in.place(harness);
        const auto biased = harness.output<float>("biased", {in.first.size()});
        harness.call([&] {
          neuro_bias_logits(harness.stream(), views.first, views.second, in.scalar, biased);
        });
      },
      [](const Vectors& in, const Values& out) {
        return spec::check_neuro_bias_logits(in.first, in.second, in.scalar, floats(out, "biased"));
      });
}

Op dvdt_op() {
  return vector_op(
      "membrane_dvdt", "The sum and the largest of |now - previous| / dt",
      {vector_parameter("previous", "[n] membrane potentials"),
       vector_parameter("now", "[n] the same, a step later"),
       {"dt", "the length of the step", {Dtype::F32}, {0}}},
      [](const Vectors& in) {
        Values out;
        put(out, "", oracle::membrane_dvdt(in.first, in.second, in.scalar));
        return out;
      },
      [](Harness& harness, const Vectors& in) {
        const auto views = in.place(harness);
        const auto sum = harness.output<float>("sum", {});
        const auto max = harness.output<float>("max", {});
        lend_workspace(harness, {}, in.first.size());
        harness.call([&] {
          membrane_dvdt(harness.stream(), views.first, views.second, in.scalar, sum, max);
        });
      },
      [](const Vectors& in, const Values& out) {
        return spec::check_membrane_dvdt(in.first, in.second, in.scalar, total_in(out, ""));
      });
}

}  // namespace

void add_routing_cases(OpList& list) {
  list.add(softmax_op());
  list.add(routing_op("routing_top_k", "The k best columns of each row", {.top_k = true}));
  list.add(routing_op("routing_entropy", "Each row's entropy in bits, with their sum and maximum",
                      {.entropy = true}));
  list.add(argmax_op());
  list.add(routing_op("fused_routing", "routing_top_k, routing_entropy and adjusted_argmax at once",
                      {.top_k = true, .entropy = true, .argmax = true}));
  list.add(bias_op());
  list.add(dvdt_op());
}

}  // namespace myelin::verify
