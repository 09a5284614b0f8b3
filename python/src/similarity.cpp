#include <nanobind/stl/filesystem.h>

#include "binding.hpp"

namespace myelin::python {
namespace {

struct Index : Prepared<CosineIndex> {
  /// Keys on a GPU are borrowed.
  nb::ndarray<nb::ro> keys = {};
};

Operand<const float> queries_of(Call& call, const Like& queries) {
  return call.input<float>("queries", queries, Form::ranks(1));
}

CosineShape shape_of(const Call& call, const Operand<const float>& queries, std::size_t keys,
                     std::size_t dim) {
  if (queries.columns() != dim)
    call.refuse("a query has ", queries.columns(), " elements, but a key has ", dim);
  return {queries.rows(), keys, dim};
}

Like scores_of(Call& call, const Like& queries, const Array& keys) {
  const auto in = queries_of(call, queries);
  const auto all = call.input<float>("keys", keys, Form::rank(2));
  const CosineShape shape = shape_of(call, in, all.rows(), all.columns());
  const auto scores = call.output<float>("out", with_tail(in.shape, {shape.keys}));
  return call.run([&](Stream& on) { cosine_batched(on, in, all, shape, scores); });
}

class Keys : public nb::object {
 public:
  NB_OBJECT_DEFAULT(Keys, object, "myelin._arrays.Array | myelin._core.CosineIndex", is_anything)
};

Pair top_k(Call& call, const Like& queries, const Keys& keys, std::int64_t k) {
  if (k < 0) call.refuse("k is ", k, ", but must not be negative");
  const CosineIndex* const index =
      nb::isinstance<Index>(keys) ? &call.use(nb::cast<const Index&>(keys)) : nullptr;
  const auto in = queries_of(call, queries);
  const auto all = index != nullptr
                       ? Operand<const float>{index->keys(), {index->count(), index->dim()}}
                       : call.input<float>("keys", keys, Form::rank(2));
  const CosineShape shape = shape_of(call, in, all.rows(), all.columns());
  const Shape slots = with_tail(in.shape, {static_cast<std::size_t>(k)});
  const auto indices = call.output<std::int32_t>("out[0]", slots);
  const auto scores = call.output<float>("out[1]", slots);
  return call.run<Pair>([&](Stream& on) {
    index != nullptr ? cosine_top_k(on, *index, in, shape.queries, k, indices, scores)
                     : cosine_top_k(on, in, all, shape, k, indices, scores);
  });
}

Like bounds_of(Call& call, const Like& queries, const Index& keys) {
  const CosineIndex& index = call.use(keys);
  const auto in = queries_of(call, queries);
  const CosineShape shape = shape_of(call, in, index.count(), index.dim());
  const auto bounds = call.output<float>("out", with_tail(in.shape, {shape.keys}));
  return call.run([&](Stream& on) { cosine_bounds(on, index, in, shape.queries, bounds); });
}

void make_index(Index* made, const Array& keys, const Place* place) {
  constexpr const char* kName = "CosineIndex";
  Call call(kName, place);
  if (call.is_on_host("keys", keys)) {
    const auto all = call.host<float>("keys", keys, Form::rank(2));
    const Context& context = call.place().context;
    new (made) Index{prepare(call, [&](Stream&) {
      return CosineIndex(context, all.span(), all.rows(), all.columns());
    })};
    return;
  }
  const auto all = call.input<float>("keys", keys, Form::rank(2));
  new (made) Index{
      prepare(call, [&](Stream& on) { return CosineIndex(on, all, all.rows(), all.columns()); }),
      import_array(kName, "keys", keys, false).array};
}

Index load_index(const std::filesystem::path& file, const Place* place) {
  Call call("CosineIndex.load", place);
  const Context& context = call.place().context;
  return {prepare(call, [&](Stream&) { return CosineIndex::load(context, file); })};
}

void save_index(const Index& index, const std::filesystem::path& file) {
  without_gil([&] { index.object.save(index.place.context, file); });
}

}  // namespace

void bind_similarity(nb::module_& module) {
  nb::class_<Index>(module, "CosineIndex", "Keys, prepared for many searches.")
      .def("__init__", make_index, "keys"_a, nb::kw_only(), "context"_a = nb::none(),
           "Of float32 [N, dim]. It copies keys on the CPU, and borrows those on a GPU, which\n"
           "must then stay as they are.")
      .def_static("load", load_index, "file"_a, nb::kw_only(), "context"_a = nb::none(),
                  "Opens what any backend saved, by default on the CPU.")
      .def("save", save_index, "file"_a, "Writes the file whole or not at all.")
      .def_prop_ro(
          "count", [](const Index& self) { return self.object.count(); }, "N.")
      .def_prop_ro("dim", [](const Index& self) { return self.object.dim(); }, "A key's length.");
  def_op(module, "cosine_batched", scores_of,
         "The cosines [..., N] of float32 queries [..., dim] with keys [N, dim].", "queries"_a,
         "keys"_a, nb::kw_only());
  def_op(module, "cosine_top_k", top_k,
         "(indices, scores), each [..., k], of each query's best keys. Ties go to the lower\n"
         "index, and a slot with no key has -1 and -inf. An index gives the same bits as its keys.",
         "queries"_a, "keys"_a, "k"_a, nb::kw_only());
  def_op(module, "cosine_bounds", bounds_of,
         "The upper bounds [..., N] that an index's filter puts on the scores.", "queries"_a,
         "keys"_a, nb::kw_only());
}

}  // namespace myelin::python
