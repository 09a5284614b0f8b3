#include <bit>
#include <optional>
#include <utility>

#include "sim/ptx/grammar.hpp"

namespace myelin::sim::ptx {
namespace {

constexpr std::size_t kMostRegisters = std::size_t{1} << 20;
constexpr std::size_t kMostBytes = std::size_t{1} << 40;

constexpr std::pair<std::string_view, Space> kSpaces[] = {
    {".reg", Space::Register}, {".param", Space::Param},   {".global", Space::Global},
    {".const", Space::Const},  {".shared", Space::Shared}, {".local", Space::Local}};

constexpr std::pair<std::string_view, std::size_t> kTypeBytes[] = {
    {".pred", 1},  {".b8", 1},     {".u8", 1},  {".s8", 1},   {".b16", 2},
    {".u16", 2},   {".s16", 2},    {".f16", 2}, {".bf16", 2}, {".b32", 4},
    {".u32", 4},   {".s32", 4},    {".f32", 4}, {".b64", 8},  {".u64", 8},
    {".f16x2", 4}, {".bf16x2", 4}, {".s64", 8}, {".f64", 8},  {".b128", 16}};

template <class Value, std::size_t Size>
std::optional<Value> look_up(const Lexer& lexer,
                             const std::pair<std::string_view, Value> (&table)[Size]) {
  for (const auto& [name, value] : table) {
    if (lexer.at(name)) return value;
  }
  return std::nullopt;
}

/// What the names of one declaration share. `variable.bytes` is that of one scalar or vector.
struct Head {
  Variable variable;
  std::size_t scalar_bytes = 0;
};

std::size_t parse_vector_width(Lexer& lexer) {
  if (lexer.accept(".v2")) return 2;
  return lexer.accept(".v4") ? 4 : 1;
}

/// It describes what a parameter points to, and not the parameter.
void skip_pointer_attribute(Lexer& lexer) {
  if (!lexer.accept(".ptr")) return;
  if (at_declaration(lexer)) lexer.take(Token::Kind::Directive, "a state space");
  if (lexer.accept(".align")) parse_count(lexer);
}

Head parse_head(Lexer& lexer) {
  Variable variable;
  const std::optional<Space> space = look_up(lexer, kSpaces);
  if (!space) lexer.fail_expecting("a state space");
  variable.space = *space;
  lexer.take(Token::Kind::Directive, "a state space");
  if (lexer.accept(".attribute")) lexer.skip_past(')');

  std::optional<std::size_t> alignment;
  if (lexer.accept(".align")) alignment = parse_count(lexer);
  const std::size_t width = parse_vector_width(lexer);
  if (width > 1 && *space == Space::Register) lexer.fail("vector registers are not supported");
  const std::optional<std::size_t> scalar_bytes = look_up(lexer, kTypeBytes);
  if (!scalar_bytes) lexer.fail_expecting("a type");
  variable.type = lexer.take(Token::Kind::Directive, "a type").substr(1);
  skip_pointer_attribute(lexer);
  if (lexer.accept(".align")) alignment = parse_count(lexer);

  variable.bytes = *scalar_bytes * width;
  variable.alignment = alignment.value_or(variable.bytes);
  if (!std::has_single_bit(variable.alignment)) lexer.fail("an alignment must be a power of 2");
  return {std::move(variable), *scalar_bytes};
}

Variable parse_name_and_extents(Lexer& lexer, Variable variable) {
  variable.name = lexer.take(Token::Kind::Word, "a name");
  while (lexer.accept("[")) {
    const Operand extent =
        lexer.at("]") ? Operand{.kind = Operand::Kind::Integer} : parse_operand(lexer);
    if (extent.kind != Operand::Kind::Integer) lexer.fail("an array's size must be an integer");
    if (extent.value != 0 && variable.bytes > kMostBytes / extent.value) {
      lexer.fail(variable.name + " is larger than 2^40 bytes");
    }
    variable.bytes *= extent.value;
    lexer.expect("]");
  }
  return variable;
}

void parse_initializer(Lexer& lexer, Variable& variable, std::size_t scalar_bytes) {
  std::size_t depth = 0;
  bool nested = false;
  do {
    while (lexer.accept("{")) nested = ++depth > 1 || nested;
    variable.initializer.push_back(parse_initial_value(lexer));
    while (depth > 0 && lexer.accept("}")) --depth;
  } while (depth > 0 && lexer.accept(","));
  if (depth > 0) lexer.fail_expecting("'}'");

  const std::size_t bytes = variable.initializer.size() * scalar_bytes;
  if (variable.bytes == 0) variable.bytes = bytes;
  if (bytes > variable.bytes) lexer.fail(variable.name + " has too many initial values");
  // A short row would shift the rows after it.
  if (nested && bytes < variable.bytes) lexer.fail("a nested initializer must give every element");
}

void parse_range(Lexer& lexer, const Variable& stem, std::vector<Variable>& variables) {
  const std::size_t count = parse_count(lexer);
  if (variables.size() + count > kMostRegisters) lexer.fail("there are more than 2^20 registers");
  lexer.expect(">");
  for (std::size_t i = 0; i < count; ++i) variables.emplace_back(stem).name += std::to_string(i);
}

}  // namespace

bool at_declaration(const Lexer& lexer) { return look_up(lexer, kSpaces).has_value(); }

void parse_declaration(Lexer& lexer, std::vector<Variable>& variables) {
  const Head head = parse_head(lexer);
  do {
    Variable variable = parse_name_and_extents(lexer, head.variable);
    if (lexer.accept("<")) {
      parse_range(lexer, variable, variables);
      continue;
    }
    if (lexer.accept("=")) parse_initializer(lexer, variable, head.scalar_bytes);
    variables.push_back(std::move(variable));
  } while (lexer.accept(","));
  lexer.expect(";");
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    parameters.push_back(parse_name_and_extents(lexer, parse_head(lexer).variable));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

}  // namespace myelin::sim::ptx
