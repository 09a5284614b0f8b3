// Memory, limits and dispatches, as the built-in ops use them.
#include <myelin/myelin.hpp>
#include <myelin/oracle.hpp>
#include <myelin/spec.hpp>
#include <myelin/verify.hpp>

#include "rig.hpp"

namespace myelin::test {
namespace {

TEST_CASE("a buffer made without data reads as zeros, also where another lay") {
  for (int i = 0; i < 3; ++i) {
    context().upload(Words(5000, ~0U));
    CHECK(context().download(context().allocate<std::uint32_t>(5000)) == Words(5000));
  }
}

TEST_CASE("bytes are copied at any offset, and their neighbours stay") {
  Stream stream = context().create_stream();
  for (std::size_t offset = 0; offset < 4; ++offset) {
    for (std::size_t count = 1; count < 11; ++count) {
      std::vector<std::uint8_t> all(16, 0xEE);
      auto buffer = context().upload(all);
      const auto part = std::span(all).subspan(offset, count);
      std::iota(part.begin(), part.end(), 1);
      stream.upload(part, buffer.view().subview(offset, count));
      stream.synchronize();
      CHECK(context().download(buffer) == all);
      CHECK(std::ranges::equal(context().download(buffer.view().subview(offset, count)), part));
    }
  }
}

TEST_CASE("a copy longer than the staging memory is whole") {
  const Words words = rising((std::size_t{33} << 20) + 3);
  CHECK((context().download(context().upload(words)) == words));
}

TEST_CASE("a size past the adapter's limits is an error with a reason") {
  const webgpu::Limits& limits = device_of().adapter().limits;
  if (limits.buffer_bytes < SIZE_MAX) {
    const Error error = error_of([&] { context().allocate<std::byte>(limits.buffer_bytes + 1); });
    CHECK(error.reason() == Reason::PastAdapterLimit);
    CHECK_THAT(error.what(), mentions("past the adapter's limit"));
  }
  if (limits.storage_binding_bytes + 16 < limits.buffer_bytes) {
    auto wide = context().allocate<float>(limits.storage_binding_bytes / 4 + 1);
    Stream stream = context().create_stream();
    const Error error = error_of([&] { silu(stream, wide, wide); });
    CHECK(error.reason() == Reason::PastAdapterLimit);
    CHECK_THAT(error.what(), mentions("silu: a needs a binding of"));

    const Floats two{2};
    const auto last = wide.view().subview(wide.size() - 1, 1);
    stream.upload(two, wide.view());
    mul(stream, wide.view().subview(0, 1), wide.view().subview(0, 1), last);
    stream.synchronize();
    CHECK(context().download(last) == Floats{4});
  }
  CHECK(reduce_sum(context(), rising(100)) == 5050);
}

TEST_CASE("an op that the backend lacks says so, and so does a pointer of the host") {
  const Error error = error_of([] { pack_binary(context(), std::vector<std::uint8_t>{1}); });
  CHECK(error.reason() == Reason::KernelSpecializationUnavailable);
  CHECK_THAT(error.what(), mentions("the webgpu backend has no pack_binary"));
  Floats host(4);
  Stream stream = context().create_stream();
  const View view(host.data(), host.size());
  CHECK_THAT(error_of([&] { silu(stream, view, view); }).what(), mentions("not in a buffer"));
}

TEST_CASE("inputs and outputs may lie side by side in one buffer") {
  auto arena = context().upload(rising(30));
  const auto part = [&](std::size_t first, std::size_t count) {
    return arena.view().subview(first, count);
  };
  Stream stream = context().create_stream();
  inclusive_scan(stream, counted(part(1, 3), part(29, 1)), part(4, 3));
  sort_pairs(stream, part(4, 3), part(0, 3), part(7, 3), part(10, 3), 2);
  stream.synchronize();
  CHECK(context().download(part(0, 14)) == Words{1, 2, 3, 4, 2, 5, 9, 5, 9, 2, 2, 3, 1, 14});
}

TEST_CASE("a pipeline is made once") {
  const Context fresh = open_backend();
  const std::size_t at_first = device_of(fresh).pipelines;
  reduce_max(fresh, rising(7));
  const std::size_t made = device_of(fresh).pipelines;
  CHECK(made > at_first);
  CHECK(reduce_max(fresh, rising(1000)) == 1000);
  CHECK(device_of(fresh).pipelines == made);
}

TEST_CASE("only a resident count pays for a plan, and its dispatch is indirect") {
  const auto x = context().upload(rising(10000));
  const auto count = context().upload(Words{5000});
  auto sum = context().allocate<std::uint32_t>(1);
  Stream stream = context().create_stream();
  const auto dispatches_of = [&](const auto& items) {
    device_of().direct_dispatches = device_of().indirect_dispatches = 0;
    reduce_sum(stream, items, sum);
    stream.synchronize();
    return Words{static_cast<std::uint32_t>(device_of().direct_dispatches),
                 static_cast<std::uint32_t>(device_of().indirect_dispatches),
                 context().download(sum)[0]};
  };
  CHECK(dispatches_of(x) == Words{2, 0, 50005000});
  CHECK(dispatches_of(counted(x, count)) == Words{2, 1, 12502500});
}

TEST_CASE("more than 65,535 workgroups work") {
  const NormShape shape{70001, 2};
  const Floats x = oracle::Random(1).uniforms(shape.rows * shape.columns);
  const Floats weights{1, 2};
  CHECK(
      !spec::check_rms_norm(x, weights, shape, 0.5F, rms_norm(context(), x, weights, shape, 0.5F)));
}

TEST_CASE("a search takes any k") {
  const CosineShape shape{1, 20000, 2};
  const Floats keys = oracle::Random(4).uniforms(shape.keys * shape.dim);
  const Floats query{1, 2};
  CHECK(!spec::check_cosine_top_k(query, keys, shape, 20000,
                                  cosine_top_k(context(), query, keys, shape, 20000)));
}

TEST_CASE("subgroups are used where the adapter has them, and each twin sums alike",
          "[subgroups]") {
  CHECK(device_of().traits().subgroups == device_of().adapter().subgroups);
  const Words words = rising(5000);
  const auto x = context().upload(words);
  for (const int variant : {0, 1}) {
    auto y = context().allocate<std::uint32_t>(words.size());
    Stream stream = context().create_stream();
    detail::Access::state(stream).variant = variant;
    device_of().take_launched_files();
    inclusive_scan(stream, x, y);
    stream.synchronize();
    CHECK(context().download(y) == oracle::inclusive_scan<std::uint32_t>(words));
    const std::vector<std::string> files = device_of().take_launched_files();
    const bool by_subgroups = variant == 0 && device_of().adapter().subgroups;
    CHECK(std::ranges::count(files, "common/sums.subgroups.wgsl") == (by_subgroups ? 1 : 0));
    CHECK(std::ranges::count(files, "common/sums.wgsl") == (by_subgroups ? 0 : 1));
  }
  CHECK(reduce_sum(context(), rising(100)) == 5050);
}

TEST_CASE("a loop that the adapter cuts short is an error, not a wrong result") {
  const std::size_t terms = 1 << 21;
  const auto product = [&] {
    return matmul(context(), Floats(terms, 1), Floats(terms, 1), {1, terms, 1});
  };
  if (device_of().traits().caps_loops) {
    CHECK(error_of(product).reason() == Reason::PastAdapterLimit);
  } else {
    CHECK(product() == Floats{terms});
  }
  CHECK(matmul(context(), Floats{2}, Floats{3}, {1, 1, 1}) == Floats{6});
}

/// The verdict on an op, with some text of one of its files replaced.
verify::Verdict verdict_with(const char* op, const std::string& file, const std::string& from,
                             const std::string& to) {
  const Context fresh = open_backend();
  std::string text = device_of(fresh).shader_files().at(file);
  device_of(fresh).replace_shader_file(file, text.replace(text.find(from), from.size(), to));
  verify::Op judged = verify::OpList::built_in().at(op);
  judged.draw = [op](verify::Choices&) {
    const Floats x = oracle::Random(2).uniforms(300);
    if (std::string_view(op) == "add")
      return verify::Values{{{"a", {{300}, x}}, {"b", {{300}, x}}}};
    return verify::Values{{{"x", {{300}, x}}}};
  };
  return verify::verify_op(fresh, judged, 1, 1);
}

TEST_CASE("a float may differ from the oracle's within the spec's bound, and no further") {
  const std::string file = "primitives/float_rows.wgsl";
  const std::string pairs = "add(add(four.x, four.y), add(four.z, four.w))";
  const verify::Verdict near =
      verdict_with("reduce_sum", file, pairs, "add(add(add(four.w, four.x), four.y), four.z)");
  CHECK(!near.failure);
  CHECK(near.inexact == 1);
  const verify::Verdict far = verdict_with("reduce_sum", file, pairs, "1.001 * " + pairs);
  CHECK_THAT(far.failure.value_or(verify::Failure{}).drawn_fault.message,
             mentions("outside the spec"));
  CHECK(verdict_with("add", "transformer/arithmetic.wgsl", "add4(a4(i)", "add4(1.0000002 * a4(i)")
            .failure);
}

}  // namespace
}  // namespace myelin::test
