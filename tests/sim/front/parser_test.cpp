#include <cstring>

#include "sim/ptx/syntax.hpp"
#include "support/catch.hpp"

namespace myelin::sim::ptx {
namespace {

using myelin::test::mentions;
using Kind = Operand::Kind;

Function kernel(const std::string& body) {
  return parse(".entry k() {" + body + "}").functions.at(0);
}

std::vector<std::uint32_t> lines_of(const Instruction& instruction) {
  std::vector<std::uint32_t> lines;
  lines.reserve(instruction.positions.size());
  for (const Position& position : instruction.positions) lines.push_back(position.line);
  return lines;
}

TEST_CASE("a module's variables and functions") {
  const Module module = parse(R"(
    .version 8.0
    .target sm_90a, debug
    .address_size 64
    .extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
    .func f() .noreturn;
    .global .attribute(.managed) .align 16 .u32 table[2][2] = {{1, -2}, {0x3, 010}};
    .visible .const .u64 pointers[] = {generic(table)+4, f};
    .extern .shared .align 16 .b8 dynamic[];
    .func f() { trap; }
    .visible .entry k(.param .align 8 .b8 s[24], .param .u64 .ptr .global .align 1 p)
    .maxntid 64, 2, 1 .minnctapersm 2
    { .reg .b32 %r<3>, x; .pragma "nounroll"; ret; }
    .file 1 "/a \"b\"/\303\251.cu", 0, 0
    .section .debug_str { $L__info_string0: .b8 95,90,0 })");
  CHECK(module.target == 90);
  CHECK(module.files.at(1) == "/a \"b\"/\303\251.cu");

  REQUIRE(module.variables.size() == 3);
  const Variable& table = module.variables[0];
  CHECK((table.space == Space::Global && table.type == "u32" && table.bytes == 16 &&
         table.alignment == 16));
  CHECK(table.initializer.at(1).value == ~std::uint64_t{1});
  CHECK(table.initializer.at(3).value == 8);
  const Variable& pointers = module.variables[1];
  REQUIRE(pointers.bytes == 16);
  const Operand& generic = pointers.initializer[0];
  CHECK((generic.name == "table" && generic.negated && generic.value == 4));
  CHECK(!pointers.initializer[1].negated);
  CHECK(module.variables[2].bytes == 0);

  REQUIRE(module.functions.size() == 3);
  CHECK((!module.functions[0].has_body && module.functions[0].results.size() == 1));
  CHECK((module.functions[1].has_body && !module.functions[1].is_kernel));
  const Function& k = module.functions[2];
  CHECK((k.is_kernel && k.most_threads == 128 && k.body.size() == 1));
  CHECK((k.parameters.at(0).bytes == 24 && k.parameters.at(1).alignment == 8));
  CHECK((k.variables.size() == 4 && k.variables[2].name == "%r2"));
}

TEST_CASE("each kind of operand") {
  const Function k = kernel(R"(
    @!%p1 ld.global.L1::no_allocate.v2.u32 {%r1, _}, [%rd1+-4]; /* two
    lines */ shfl.sync.up.b32 r|p, %tid.x, -1, 0xFFU, !q; // a comment
    op 0f3F800000, -0d3FF0000000000000, 2.5e-1, 0b11, [16], table+8, WARP_SZ;
    prototype: .callprototype (.param .b32 _) _ (.param .b32 _);
    call (result), %rd1, (), prototype;)");
  REQUIRE(k.body.size() == 4);
  const Instruction& load = k.body[0];
  CHECK(load.mnemonic == "ld.global.L1::no_allocate.v2.u32");
  CHECK((load.guard == "%p1" && load.guard_negated));
  CHECK((load.operands[0].kind == Kind::Vector && load.operands[0].parts.at(1).kind == Kind::Sink));
  CHECK((load.operands[1].kind == Kind::Address && load.operands[1].value == ~std::uint64_t{3}));

  const std::vector<Operand>& shuffle = k.body[1].operands;
  CHECK(k.body[1].ptx_line == 3);
  CHECK((shuffle.at(0).kind == Kind::Pair && shuffle[0].parts.at(1).name == "p"));
  CHECK((shuffle.at(1).name == "%tid.x" && shuffle.at(3).value == 255 && shuffle.at(4).negated));

  std::vector<std::pair<Kind, std::uint64_t>> literals;
  for (const Operand& operand : k.body[2].operands)
    literals.emplace_back(operand.kind, operand.value);
  CHECK(literals == decltype(literals){{Kind::Float, 0x3F800000},
                                       {Kind::Double, 0xBFF0000000000000},
                                       {Kind::Double, 0x3FD0000000000000},
                                       {Kind::Integer, 3},
                                       {Kind::Address, 16},
                                       {Kind::Name, 8},
                                       {Kind::Integer, 32}});
  CHECK((k.body[3].operands.at(2).kind == Kind::List && k.body[3].operands[2].parts.empty()));
}

TEST_CASE("a name in braces hides the one outside") {
  const Function k = kernel(R"(
    .reg .pred p;
    { not.pred p, p; .reg.pred p; @p bra DONE;
      { .reg .pred p; mov.b64 {p, p}, p; bra DONE; }
      list: .branchtargets DONE, END; brx.idx p, list;
      DONE: }
    { DONE: @p bra DONE; }
    END: ret;)");
  REQUIRE(k.variables.size() == 3);
  const std::string& middle = k.variables[1].name;
  const std::string& inner = k.variables[2].name;
  CHECK((middle != "p" && inner != "p" && inner != middle));
  CHECK(k.body.at(0).operands[0].name == "p");
  CHECK(k.body.at(1).guard == middle);
  CHECK(k.body.at(2).operands[0].parts[1].name == inner);
  CHECK(k.body.at(5).guard == "p");

  const std::string& first_done = k.body[1].operands[0].name;
  CHECK(k.labels.at(first_done) == 5);
  CHECK(k.body[3].operands[0].name == first_done);
  CHECK(k.labels.count(k.body[5].operands[0].name) == 1);
  CHECK(k.body[5].operands[0].name != first_done);
  CHECK(k.branch_targets.at(k.body[4].operands[1].name) ==
        std::vector<std::string>{first_done, "END"});
}

TEST_CASE("a position has the whole chain of calls that it was inlined at") {
  const Function k = kernel(R"(
    first;
    .loc 1 10 3
    .loc 2 20 5, function_name $L__info_string0, inlined_at 1 10 3
    .loc 3 30 7, function_name $L__info_string1+4, inlined_at 2 20 5
    second;
    .loc 1 11 3
    .loc 2 20 5, function_name $L__info_string0, inlined_at 1 11 3
    .loc 2 20 9, function_name $L__info_string0, inlined_at 1 12 3
    .loc 3 31 7, function_name $L__info_string1, inlined_at 2 20 5
    third;)");
  CHECK(k.body.at(0).positions.empty());
  CHECK(lines_of(k.body.at(1)) == std::vector<std::uint32_t>{30, 20, 10});
  CHECK(lines_of(k.body.at(2)) == std::vector<std::uint32_t>{31, 20, 11});
  CHECK(k.body[2].positions.at(1).file == 2);
}

TEST_CASE("an error names its cause and its line") {
  const std::pair<std::string, std::string> cases[] = {
      {".entry k() { mov.u32 a, b }", "expected ';', found '}'"},
      {".entry k() { ret;", "expected an instruction, found the end of the text"},
      {".entry k() { a: a: ret; }", "the label a is defined twice"},
      {".entry k() { op 18446744073709551616; }", "expected a number of at most 64 bits"},
      {".entry k() { .reg .b32 r<4000000000>; }", "there are more than 2^20 registers"},
      {".entry k() .explicitcluster {}", "the directive .explicitcluster is not supported"},
      {".func f() {} .func f() {}", "the function f is defined twice"},
      {".global .b8 x[4000000000][4000000000];", "x is larger than 2^40 bytes"},
      {".global .b8 x[1] = {1, 2};", "x has too many initial values"},
      {".global .b8 x[2][2] = {{1}, {2}};", "a nested initializer must give every element"},
      {".global .b8 x[8] = {0xFF(x)};", "an initializer with part of an address"},
      {".global .align 3 .b8 x;", "an alignment must be a power of 2"},
      {".global .texref t;", "expected a type, found '.texref'"},
      {".address_size 32", "expected '64'"},
      {".file 1 \"a\\", "a string has no closing quote"},
      {"/* a", "the closing '*/' is missing"}};
  for (const auto& entry : cases) {
    CHECK_THROWS_WITH(parse("\n\n" + entry.first), mentions("PTX line 3: " + entry.second));
  }
}

struct Image {
  std::uint32_t kind;
  std::uint32_t architecture;
  std::string text;
  std::uint32_t compressed_bytes = 0;
};

std::string ptx_among(const std::vector<Image>& images, std::uint32_t magic = 0x466243B1) {
  std::vector<std::uint32_t> words = {0xBA55ED50, 0x00100001, 0, 0};
  for (const Image& image : images) {
    words.insert(words.end(), {0x01010000 | image.kind, 40, 8, 0, image.compressed_bytes, 0, 0,
                               image.architecture, 0, 0, 0, 0});
    std::memcpy(&words[words.size() - 2], image.text.c_str(), image.text.size() + 1);
    words[2] += 48;
  }
  const struct {
    std::uint32_t magic;
    std::uint32_t version;
    const void* container;
  } wrapper = {magic, 1, words.data()};
  return ptx_of_fat_binary(&wrapper);
}

TEST_CASE("a fat binary gives its PTX for compute_80, or the nearest") {
  CHECK(ptx_among({{2, 80, "elf"}, {1, 90, "90"}, {1, 80, "80"}, {1, 75, "75"}}) == "80");
  CHECK(ptx_among({{1, 70, "70"}, {1, 75, "75"}, {1, 86, "86"}}) == "75");
  CHECK(ptx_among({{1, 90, "90"}, {1, 86, "86"}, {1, 80, "zip", 3}}) == "86");
  CHECK_THROWS_WITH(ptx_among({{1, 80, "zip", 3}}),
                    mentions("compressed: build it with nvcc --no-compress"));
  CHECK_THROWS_WITH(ptx_among({{2, 80, "elf"}}), mentions("holds no PTX"));
  CHECK_THROWS_WITH(ptx_among({{1, 80, "80"}}, 0), mentions("not a fat binary"));
}

}  // namespace
}  // namespace myelin::sim::ptx
