// The two readers of WGSL: of interfaces, and for mutants.
#include "ops/webgpu/interface.hpp"

#include "mutation/shader_mutants.hpp"
#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin::webgpu {
namespace {

using test::mentions;

constexpr const char* kMain = "\n@compute @workgroup_size(1) fn main() {}\n";

/// Its fixed bytes, and its stride.
std::pair<std::uint64_t, std::uint64_t> sizes_of(const std::string& type,
                                                 const std::string& more = "") {
  const Slot slot =
      read_interface("@group(0) @binding(0) var<storage> x: " + type + ";" + more + kMain, {})
          .slots.at(0);
  return {slot.fixed_bytes, slot.element_bytes};
}

std::string refusal_of(const std::string& source, std::string_view entry = {}) {
  return test::error_of([&] { read_interface(source, entry); }).what();
}

TEST_CASE("sizes follow WGSL's rules of alignment") {
  using Sizes = std::pair<std::uint64_t, std::uint64_t>;
  CHECK(sizes_of("vec3<f32>") == Sizes{12, 0});
  CHECK(sizes_of("array<vec3f>") == Sizes{0, 16});
  CHECK(sizes_of("array<array<vec2<f16>,3>>") == Sizes{0, 12});
  CHECK(sizes_of("array<f16, 1 << 3>", "enable f16;") == Sizes{16, 0});
  CHECK(sizes_of("array<u32, (W.y + 31) & ~31>", "const W = vec2<u32>(1, 70);") == Sizes{384, 0});
  CHECK(sizes_of("mat3x3f") == Sizes{48, 0});
  CHECK(sizes_of("mat4x2<f16>") == Sizes{16, 0});
  CHECK(sizes_of("array<atomic<u32>, (N >> 1),>", "const N = 0x10u;") == Sizes{32, 0});
  CHECK(sizes_of("S", "struct S { a: f32, b: vec3f, c: f32, d: u32 }") == Sizes{48, 0});
  CHECK(
      sizes_of("S",
               "struct S { @size(20) a: u32, @align(64) b: Rows, }; alias Rows = array<vec2u>;") ==
      Sizes{64, 8});
}

TEST_CASE("slots come by group and binding, however they are written") {
  const Interface shader = read_interface(
      "enable f16;\r\ndiagnostic(off, derivative_uniformity);\r\n"
      "/* @group(0) @binding(7) var<storage> gone: u32; /* twice */ */\r\n"
      "@binding(0) @group(1) var<storage,read_write>caf\xC3\xA9:array<u32>;// var<uniform>\r\n"
      "@group(0) @binding(kTwo) var<uniform> u : f32; var<workgroup> w: array<f32, 4>;\r\n"
      "const kTwo: u32 = 1 + 1; const_assert 1 < 2; override depth = min(3, kTwo * kTwo);\r\n"
      "@group(0) @binding(1,) var<storage, read> r: u32;\r\n"
      "fn helper() -> f32 { var<function> x = 1e-3; return x; }\r\n"
      "@workgroup_size(u32(10 - 2 - 4) << 2, depth) @compute fn "
      "go(@builtin(local_invocation_index) i: u32) {}",
      {});
  CHECK(shader.entry == "go");
  CHECK(shader.workgroup == Grid{16, 3, 1});
  CHECK(shader.slots == std::vector<Slot>{{"r", 0, 1, Slot::Use::Read, 4, 0, 4},
                                          {"u", 0, 2, Slot::Use::Uniform, 4, 0, 4},
                                          {"caf\xC3\xA9", 1, 0, Slot::Use::ReadWrite, 0, 4, 4}});
}

TEST_CASE("an entry point has the variables that it reaches, and the buffers that none does") {
  const std::string source = R"(
    @group(0) @binding(0) var<storage> x: u32;
    @group(0) @binding(0) var<uniform> y: vec2u;
    @group(0) @binding(1) var<storage> idle: u32;
    @group(0) @binding(2) var picture: sampler;
    var<workgroup> tile: array<f32, 1u << 8>;
    fn deep() -> u32 { return x + u32(tile[0]); }
    @compute @workgroup_size(1) fn first() { let v = vec2(deep()).y; }
    @compute @workgroup_size(1) fn second() { let v = y.x; })";
  const auto summary = [&](const char* entry) {
    const Interface shader = read_interface(source, entry);
    std::string text;
    for (const Slot& slot : shader.slots) text += slot.name + ' ';
    return text + std::to_string(shader.workgroup_bytes);
  };
  CHECK(summary("first") == "x idle 1024");
  CHECK(summary("second") == "y idle 0");
}

TEST_CASE("what cannot be read is refused, with its place") {
  const std::string two = std::string(kMain) + "@compute @workgroup_size(2) fn other() {}";
  CHECK(read_interface(two, "other").workgroup.x == 2);
  CHECK_THAT(refusal_of(two), mentions("name one of the entry points main, other"));
  CHECK_THAT(refusal_of(two, "third"), mentions("no entry point 'third'"));
  CHECK_THAT(refusal_of("fn f() {}"), mentions("no @compute entry point"));
  CHECK_THAT(refusal_of("override n: u32;\n@compute @workgroup_size(n) fn f() {}"),
             mentions("line 2, column 26"));
  CHECK_THAT(refusal_of("const n = n; @compute @workgroup_size(n) fn f() {}"), mentions("nested"));
  CHECK_THAT(refusal_of("@compute @workgroup_size(1 / 0) fn f() {}"), mentions("no integer"));
  CHECK_THAT(
      refusal_of(
          "@group(0) @binding(0) var s: sampler; @compute @workgroup_size(1) fn f() { _ = s; }"),
      mentions("s is no buffer"));
  CHECK_THAT(
      refusal_of(
          "@group(0) @binding(0) var<uniform> a: u32; @group(0) @binding(0) var<uniform> b: u32;" +
          std::string(kMain)),
      mentions("b has the group and binding of a"));
}

TEST_CASE("a mutant changes one operator or integer of the code") {
  const mutation::SourceFile file{
      "", "wgsl/k.wgsl", {"let a: array<u32> = min(x4 + 1u, 0x1p-2f + 1.5); // 1 + 2"}};
  std::vector<std::string> lines;
  for (const mutation::ShaderMutant& mutant : mutation::shader_mutants(file))
    lines.push_back(mutant.id.substr(mutant.id.rfind(':') + 1) + " " + mutant.text.substr(20, 28));
  CHECK(lines == std::vector<std::string>{"min-max max(x4 + 1u, 0x1p-2f + 1.5);",
                                          "arithmetic min(x4 - 1u, 0x1p-2f + 1.5);",
                                          "constant-up min(x4 + 2u, 0x1p-2f + 1.5);",
                                          "arithmetic.2 min(x4 + 1u, 0x1p-2f - 1.5);"});
}

}  // namespace
}  // namespace myelin::webgpu
