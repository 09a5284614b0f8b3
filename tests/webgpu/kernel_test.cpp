// Users' own shaders.
#include <thread>

#include <myelin/myelin.hpp>

#include "rig.hpp"

namespace myelin::test {
namespace {

using webgpu::Dispatch;
using webgpu::Kernel;

constexpr const char* kCopy = R"(
  @group(2) @binding(0) var<storage, read_write> target_words: array<u32>;
  @group(0) @binding(3) var<storage> source: array<u32>;
  @group(0) @binding(5) var<storage, read_write> unused: vec2u;
  @compute @workgroup_size(1)
  fn copy(@builtin(global_invocation_id) id: vec3u) { target_words[id.x] = source[id.x]; })";

webgpu::CompileError compile_error_of(const std::string& source) {
  try {
    const Kernel kernel(context(), source);
  } catch (const webgpu::CompileError& error) {
    return error;
  }
  throw std::logic_error("it compiled");
}

TEST_CASE("a compile error has its line and column") {
  const std::string start = "// caf\xC3\xA9\r\n@compute @workgroup_size(1)\r\nfn main() {\r\n";
  for (const std::string mark : {"", "\xEF\xBB\xBF"}) {
    const auto unknown = compile_error_of(mark + start + "  let x = 1 + missing;\r\n}");
    CHECK(std::pair(unknown.line(), unknown.column()) ==
          std::pair<std::size_t, std::size_t>(4, 15));
    CHECK_THAT(unknown.what(),
               mentions("line 4, column 15: no definition in scope") && mentions("missing"));
  }
  CHECK(compile_error_of(start + "\r\n  let x = ;\r\n}").line() == 5);
  CHECK(compile_error_of("@group(0) @binding(0) var<storage> x: u32;\n" + start + "  x = 1;\n}")
            .line() == 5);
  const auto inside = compile_error_of(start + "}\nfn f() -> u32 {\n  return 1.0f;\n}");
  CHECK_THAT(inside.what(), mentions("line 6, column 10") && mentions("does not match"));
  CHECK(compile_error_of("").line() == 0);
  CHECK_THAT(compile_error_of("@compute @workgroup_size(4096) fn main() {}").what(),
             mentions("4096"));
}

TEST_CASE(
    "too much workgroup memory is refused, and so is a binding that ends inside a struct's "
    "alignment") {
  const auto wide = [] {
    return Kernel(
        context(),
        "var<workgroup> w: array<u32, 1 << 17>; @compute @workgroup_size(1) fn f() { w[0] = 1; }");
  };
  CHECK(error_of(wide).reason() == Reason::PastAdapterLimit);
  const Kernel kernel(context(), R"(
    struct Rows { head: vec4f, rest: array<f32> }
    @group(0) @binding(0) var<storage, read_write> x: Rows;
    @compute @workgroup_size(1) fn f() { x.rest[0] = 1; })");
  auto x = context().allocate<float>(5);
  CHECK_THAT(error_of([&] { webgpu::dispatch(context(), {kernel, {x}, {}}); }).what(),
             mentions("x has 20 bytes, but its type needs 32"));
}

TEST_CASE("many dispatches are one submission, in order") {
  const Kernel kernel(context(), kAddOne);
  auto numbers = context().allocate<std::uint32_t>(100);
  const std::size_t before = device_of().submissions;
  webgpu::dispatch_many(context(),
                        std::vector<Dispatch>(3000, {kernel, {numbers}, kernel.grid_for(100)}));
  CHECK(device_of().submissions == before + 1);
  CHECK(context().download(numbers) == Words(100, 3000));
}

TEST_CASE("a kernel mixes with the ops, on a stream and in a recorded chain") {
  const Kernel kernel(context(), kAddOne);
  auto numbers = context().upload(rising(4));
  auto sum = context().allocate<std::uint32_t>(1);
  Recorder recorder(context());
  webgpu::dispatch(recorder.stream(), {kernel, {numbers}, {1}});
  reduce_sum(recorder.stream(), numbers, sum);
  CallChain chain = recorder.finish();
  Stream stream = context().create_stream();
  chain.replay(stream);
  webgpu::dispatch(stream, {kernel, {numbers}, kernel.grid_for(0)});
  chain.replay(stream);
  stream.synchronize();
  CHECK(context().download(sum) == Words{18});
}

TEST_CASE("what WebGPU forbids is refused by name, and then nothing is queued") {
  const Kernel kernel(context(), kCopy);
  auto first = context().upload(rising(128));
  auto second = context().allocate<std::uint32_t>(128);
  auto spare = context().allocate<std::uint32_t>(2);
  const Dispatch good{kernel, {first, spare, second}, {2}};
  Stream stream = context().create_stream();
  const auto refusal = [&](std::vector<webgpu::Binding> bindings,
                           webgpu::Grid grid = {}) -> std::string {
    return error_of([&] {
             webgpu::dispatch_many(stream, std::array{good, Dispatch{kernel, bindings, grid}});
           })
        .what();
  };
  const auto low = second.view().subview(0, 64);
  const auto high = second.view().subview(64, 64);
  CHECK_THAT(refusal({first}), mentions("has 3 (source, unused, target_words)"));
  CHECK_THAT(refusal({first.view().subview(1, 4), spare, second}),
             mentions("source starts 4 bytes into"));
  CHECK_THAT(refusal({low, spare, high}),
             mentions("target_words is written and source is read-only"));
  CHECK_THAT(refusal({first, second, high}), mentions("unused overlaps target_words"));
  CHECK_THAT(refusal({first, spare, std::as_const(second)}),
             mentions("target_words is read_write"));
  CHECK_THAT(refusal({first, spare.view().subview(0, 1), second}),
             mentions("unused has 4 bytes, but its type needs 8"));
  CHECK_THAT(refusal({first, spare, second}, {1, 1, UINT32_MAX}), mentions("along each axis"));
  const auto foreign = open_backend().upload(rising(4));
  CHECK_THAT(refusal({foreign, spare, second}), mentions("another context's"));
  stream.synchronize();
  CHECK(context().download(second) == Words(128));

  webgpu::dispatch(context(), {kernel, {first, low, high}, {2}});
  CHECK(context().download(high.subview(0, 3)) == Words{1, 2, 0});
}

TEST_CASE("a rerun starts from the same buffers, and a kernel that then differs is caught") {
  const Kernel steady(context(), kAddOne);
  auto numbers = context().upload(rising(3));
  CHECK(!webgpu::check_determinism({steady, {numbers}, {1}}, 4));
  CHECK(context().download(numbers) == Words{2, 3, 4});

  // Each workgroup notes its turn. Only one thread could keep the order.
  const Kernel racing(context(), R"(
    struct Turns { next: atomic<u32>, taken: array<u32> }
    @group(0) @binding(0) var<storage, read_write> turns: Turns;
    @compute @workgroup_size(1)
    fn main(@builtin(workgroup_id) id: vec3u) { turns.taken[id.x] = atomicAdd(&turns.next, 1u); })");
  auto turns = context().allocate<std::uint32_t>(60001);
  const auto divergence = webgpu::check_determinism({racing, {turns}, {60000}}, 200);
  if (!divergence && std::thread::hardware_concurrency() == 1) return;
  CHECK(divergence.value_or(webgpu::Divergence{}).slot == "turns");
}

}  // namespace
}  // namespace myelin::test
