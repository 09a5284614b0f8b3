#include <bit>
#include <charconv>
#include <limits>
#include <locale>
#include <sstream>

#include "sim/ptx/grammar.hpp"

namespace myelin::sim::ptx {
namespace {

using Kind = Operand::Kind;

std::uint64_t value_of(const Lexer& lexer, std::string_view digits, int base) {
  std::uint64_t value = 0;
  const char* const first = digits.data();
  const char* const last = first + digits.size();
  const auto [end, error] = std::from_chars(first, last, value, base);
  if (error != std::errc{} || end != last) lexer.fail_expecting("a number of at most 64 bits");
  return value;
}

std::uint64_t bits_of_decimal(const Lexer& lexer, std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  if (!(stream >> value) || !stream.eof()) lexer.fail_expecting("a number");
  return std::bit_cast<std::uint64_t>(value);
}

/// The value of the next token, which stays in the lexer so that an error can name it.
Operand next_literal(const Lexer& lexer) {
  std::string_view text = lexer.peek().text;
  const auto has_prefix = [&](std::string_view letters) {
    return text.size() > 2 && text[0] == '0' && letters.find(text[1]) != std::string_view::npos;
  };
  if (has_prefix("fF") && text.size() == 10) {
    return {.kind = Kind::Float, .value = value_of(lexer, text.substr(2), 16)};
  }
  if (has_prefix("dD") && text.size() == 18) {
    return {.kind = Kind::Double, .value = value_of(lexer, text.substr(2), 16)};
  }
  if (!has_prefix("xX") && text.find_first_of(".eE") != std::string_view::npos) {
    return {.kind = Kind::Double, .value = bits_of_decimal(lexer, text)};
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  int base = text.starts_with('0') ? 8 : 10;
  if (has_prefix("xXbB")) {
    base = has_prefix("xX") ? 16 : 2;
    text.remove_prefix(2);
  }
  return {.kind = Kind::Integer, .value = value_of(lexer, text, base)};
}

Operand parse_literal(Lexer& lexer) {
  const bool negative = lexer.accept("-");
  if (!lexer.at(Token::Kind::Number)) lexer.fail_expecting("a number");
  Operand literal = next_literal(lexer);
  lexer.take(Token::Kind::Number, "a number");
  if (!negative) return literal;
  if (literal.kind == Kind::Integer) {
    literal.value = 0 - literal.value;
  } else {
    literal.value ^= std::uint64_t{1} << (literal.kind == Kind::Float ? 31 : 63);
  }
  return literal;
}

std::uint64_t parse_integer(Lexer& lexer) {
  const Operand literal = parse_literal(lexer);
  if (literal.kind != Kind::Integer) lexer.fail("expected an integer, found a float");
  return literal.value;
}

/// Any number of "+4", "+-4" or "-4".
std::uint64_t parse_offset(Lexer& lexer) {
  std::uint64_t offset = 0;
  while (lexer.accept("+") || lexer.at("-")) offset += parse_integer(lexer);
  return offset;
}

Operand parse_scalar(Lexer& lexer) {
  if (lexer.at(Token::Kind::Number) || lexer.at("-")) return parse_literal(lexer);
  if (lexer.accept("_")) return {.kind = Kind::Sink};
  if (lexer.accept("WARP_SZ")) return {.kind = Kind::Integer, .value = 32};
  Operand operand{.kind = Kind::Name, .negated = lexer.accept("!")};
  operand.name = lexer.take(Token::Kind::Word, "an operand");
  operand.value = parse_offset(lexer);
  return operand;
}

Operand parse_group(Lexer& lexer, Kind kind, std::string_view close) {
  Operand group{.kind = kind};
  if (lexer.accept(close)) return group;
  do {
    group.parts.push_back(parse_scalar(lexer));
  } while (lexer.accept(","));
  lexer.expect(close);
  return group;
}

Operand parse_scalar_or_vector(Lexer& lexer) {
  return lexer.accept("{") ? parse_group(lexer, Kind::Vector, "}") : parse_scalar(lexer);
}

Operand parse_address(Lexer& lexer) {
  Operand address{.kind = Kind::Address};
  if (lexer.at(Token::Kind::Word)) {
    address.name = lexer.take(Token::Kind::Word, "a name");
  } else {
    address.value = parse_integer(lexer);
  }
  address.value += parse_offset(lexer);
  // A texture's coordinates. Reading them lets the module's other kernels run.
  while (lexer.accept(",")) address.parts.push_back(parse_scalar_or_vector(lexer));
  lexer.expect("]");
  return address;
}

}  // namespace

std::uint32_t parse_count(Lexer& lexer) {
  const std::uint64_t value = parse_integer(lexer);
  if (value > std::numeric_limits<std::uint32_t>::max()) {
    lexer.fail("a count must be from 0 to 2^32 - 1");
  }
  return static_cast<std::uint32_t>(value);
}

Operand parse_operand(Lexer& lexer) {
  if (lexer.accept("[")) return parse_address(lexer);
  if (lexer.accept("(")) return parse_group(lexer, Kind::List, ")");
  Operand first = parse_scalar_or_vector(lexer);
  if (!lexer.accept("|")) return first;
  return {.kind = Kind::Pair, .parts = {std::move(first), parse_scalar(lexer)}};
}

Operand parse_initial_value(Lexer& lexer) {
  Operand value = parse_scalar(lexer);
  if (!lexer.at("(")) return value;
  if (value.name != "generic")
    lexer.fail("an initializer with part of an address is not supported");
  lexer.expect("(");
  value = parse_scalar(lexer);
  lexer.expect(")");
  value.negated = true;
  value.value += parse_offset(lexer);
  return value;
}

}  // namespace myelin::sim::ptx
