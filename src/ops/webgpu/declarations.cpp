#include "ops/webgpu/declarations.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <myelin/webgpu.hpp>

#include "ops/webgpu/tokens.hpp"
#include "runtime/errors.hpp"

namespace myelin::webgpu {
namespace {

using detail::concat;

constexpr int kMostDepth = 200;
constexpr std::int64_t kMostNumber = 0xFFFFFFFF;

bool is_one_of(std::string_view token, std::string_view marks) {
  return token.size() == 1 && marks.find(token[0]) != std::string_view::npos;
}

/// Whether this < is part of << or <=.
bool is_operator(Tokens tokens, std::size_t at) {
  const auto joins = [&](std::size_t left, std::string_view marks) {
    return left < tokens.size() - 1 && tokens[left] == "<" && is_one_of(tokens[left + 1], marks) &&
           tokens[left].data() + 1 == tokens[left + 1].data();
  };
  return joins(at, "<=") || joins(at - 1, "<");
}

/// Takes the tokens up to the first of `ends` that is in no bracket. With `in_type`, < and > are
/// brackets too, outside parentheses.
Tokens take_until(Tokens& tokens, std::string_view ends, bool in_type = false) {
  std::size_t count = 0;
  for (int depth = 0, angles = 0; count < tokens.size(); ++count) {
    const std::string_view token = tokens[count];
    if (depth == 0 && angles == 0 && is_one_of(token, ends)) break;
    depth += (is_one_of(token, "([{") ? 1 : 0) - (is_one_of(token, ")]}") ? 1 : 0);
    if (in_type && depth == 0 && is_one_of(token, "<>") && !is_operator(tokens, count))
      angles += token == "<" ? 1 : -1;
  }
  return std::exchange(tokens, tokens.subspan(count)).first(count);
}

std::string_view take(Tokens& tokens) {
  return tokens.empty() ? std::string_view() : std::exchange(tokens, tokens.subspan(1))[0];
}

bool take_if(Tokens& tokens, std::string_view wanted) {
  return !tokens.empty() && tokens[0] == wanted && !take(tokens).empty();
}

/// What commas divide, in the brackets that `marks` open and close, if the tokens start with them.
std::vector<Tokens> take_list(Tokens& tokens, std::string_view marks) {
  std::vector<Tokens> list;
  if (!take_if(tokens, marks.substr(0, 1))) return list;
  const bool in_type = marks == "<>";
  for (Tokens inside = take_until(tokens, marks.substr(1), in_type); !inside.empty();
       take(inside)) {
    if (const Tokens item = take_until(inside, ",", in_type); !item.empty()) list.push_back(item);
  }
  take(tokens);
  return list;
}

Declaration take_declaration(Tokens& tokens, bool is_member) {
  Declaration found;
  while (take_if(tokens, "@")) {
    const std::string_view name = take(tokens);
    found.attributes[name] = take_list(tokens, "()");
  }
  if (!is_member) found.keyword = take(tokens);
  if (found.keyword == ";") return found;
  found.qualifiers = take_list(tokens, "<>");
  if (found.keyword != "const_assert" && found.keyword != "diagnostic") found.name = take(tokens);
  if (found.keyword == "fn" || found.keyword == "struct") {
    take_until(tokens, "{");
    take(tokens);
    found.body = take_until(tokens, "}");
  } else {
    if (take_if(tokens, ":")) found.type = take_until(tokens, is_member ? "," : "=;", true);
    take_if(tokens, "=");
    found.body = take_until(tokens, is_member ? "," : ";");
  }
  take(tokens);
  return found;
}

std::uint64_t round_up(std::uint64_t size, std::uint64_t step) {
  return (size + step - 1) / step * step;
}

std::optional<std::int64_t> literal(std::string_view text) {
  if (text.ends_with('u') || text.ends_with('i')) text.remove_suffix(1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  std::uint32_t value = 0;
  const auto read =
      std::from_chars(text.data(), text.data() + text.size(), value, is_hex ? 16 : 10);
  const bool is_whole = read.ptr == text.data() + text.size();
  return read.ec == std::errc() && is_whole ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> apply(char mark, std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (mark == '&') return a & b;
  if (mark == '|' || mark == '^') return mark == '|' ? a | b : a ^ b;
  if (mark == '+' || mark == '-') return mark == '+' ? a + b : a - b;
  if (mark == '/' || mark == '%')
    return b == 0 ? std::nullopt : std::optional(mark == '/' ? a / b : a % b);
  if (mark != '*' && (b < 0 || b > 31)) return std::nullopt;
  if (mark == '>') return a >> b;
  if (__builtin_mul_overflow(a, mark == '*' ? b : std::int64_t{1} << b, &product))
    return std::nullopt;
  return product;
}

Layout vector_of(std::uint64_t count, std::uint64_t scalar) {
  return {count * scalar, (count == 3 ? 4 : count) * scalar};
}

}  // namespace

/// Bounds the stack, and ends a definition that refers to itself.
class Declarations::Nesting {
 public:
  Nesting(Declarations& owner, std::string_view place) : depth_(owner.depth_) {
    if (depth_ == kMostDepth)
      owner.refuse(place, concat("this is nested over ", kMostDepth, " deep"));
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

Declarations::Declarations(std::string_view source) : source_(source), tokens_(tokens_of(source)) {
  for (Tokens rest = tokens_; !rest.empty();) all_.push_back(take_declaration(rest, false));
  for (const Declaration& each : all_) {
    if (each.keyword != "enable" && each.keyword != "requires") named_.emplace(each.name, &each);
  }
}

std::set<std::string_view> Declarations::reached_from(const Declaration& function) const {
  std::set<std::string_view> names;
  for (std::vector<Tokens> bodies{function.body}; !bodies.empty();) {
    const Tokens body = bodies.back();
    bodies.pop_back();
    for (std::size_t i = 0; i < body.size(); ++i) {
      const auto found = named_.find(body[i]);
      const bool is_member = i > 0 && body[i - 1] == ".";
      if (found == named_.end() || is_member || !names.insert(body[i]).second) continue;
      if (found->second->keyword == "fn") bodies.push_back(found->second->body);
    }
  }
  return names;
}

Tokens Declarations::component(std::string_view name, std::string_view axis) const {
  const auto found = named_.find(name);
  if (found == named_.end() || !is_one_of(axis, "xyzw")) return {};
  Tokens rest = found->second->body;
  if (!take(rest).starts_with("vec")) return {};
  take_list(rest, "<>");
  const std::vector<Tokens> parts = take_list(rest, "()");
  const std::size_t index = parts.size() == 1 ? 0 : std::string_view("xyzw").find(axis[0]);
  return rest.empty() && index < parts.size() ? parts[index] : Tokens();
}

void Declarations::refuse(std::string_view place, const std::string& why) const {
  if (place.empty()) throw CompileError(why, 0, 0);
  const auto [line, column] = position_of(place, source_);
  throw CompileError(concat("line ", line, ", column ", column, ": ", why), line, column);
}

std::uint32_t Declarations::number(Tokens expression) {
  const std::int64_t value = evaluate(expression);
  if (value < 0) refuse(expression[0], "this is negative");
  return static_cast<std::uint32_t>(value);
}

std::int64_t Declarations::evaluate(Tokens expression) {
  if (expression.empty()) refuse({}, "a number is missing");
  const Nesting nesting(*this, expression[0]);
  for (const std::string_view marks : {"&|^", "<>", "+-", "*/%"}) {
    Tokens rest = expression;
    const Tokens first = take_until(rest, marks);
    if (rest.empty()) continue;
    std::int64_t value = first.empty() && marks == "+-" ? 0 : evaluate(first);
    while (!rest.empty()) {
      const std::string_view mark = take(rest);
      const bool is_comparison = marks == "<>" && !take_if(rest, mark);
      const auto result = apply(mark[0], value, evaluate(take_until(rest, marks)));
      if (is_comparison || !result || std::abs(*result) > kMostNumber)
        refuse(mark, "this gives no integer of 32 bits");
      value = *result;
    }
    return value;
  }
  return operand(expression);
}

std::int64_t Declarations::operand(Tokens expression) {
  const std::string_view head = expression[0];
  if (expression.size() == 1) {
    if (const auto value = literal(head)) return *value;
    if (const auto known = numbers_.find(head); known != numbers_.end()) return known->second;
    if (const auto found = named_.find(head); found != named_.end() && !found->second->body.empty())
      return numbers_[head] = evaluate(found->second->body);
  }
  if (head == "~") return ~evaluate(expression.subspan(1));
  if (expression.size() == 3 && expression[1] == ".") {
    if (const Tokens part = component(head, expression[2]); !part.empty()) return evaluate(part);
  }
  Tokens rest = expression.subspan(head == "(" ? 0 : 1);
  const std::vector<Tokens> arguments = take_list(rest, "()");
  if (rest.empty() && arguments.size() == 1 && (head == "(" || head == "u32" || head == "i32"))
    return evaluate(arguments[0]);
  if (rest.empty() && arguments.size() == 2 && (head == "min" || head == "max")) {
    const std::int64_t a = evaluate(arguments[0]);
    const std::int64_t b = evaluate(arguments[1]);
    return head == "min" ? std::min(a, b) : std::max(a, b);
  }
  refuse(
      head,
      "myelin reads only integers, named constants, min, max and the operators of integers here");
}

Layout Declarations::layout_of(Tokens type) {
  if (type.empty()) refuse({}, "a type is missing");
  const std::string_view name = take(type);
  const Nesting nesting(*this, name);
  if (const auto known = layouts_.find(name); known != layouts_.end()) return known->second;
  if (const auto found = named_.find(name); found != named_.end()) {
    const Declaration& own = *found->second;
    return layouts_[name] = own.keyword == "struct" ? layout_of_struct(own) : layout_of(own.body);
  }
  const std::vector<Tokens> arguments = take_list(type, "<>");
  if (name == "array" && !arguments.empty()) return layout_of_array(name, arguments);
  if (name == "atomic" && !arguments.empty()) return layout_of(arguments[0]);
  if (name == "f16") return {2, 2};
  if (name == "f32" || name == "i32" || name == "u32" || name == "bool") return {4, 4};
  if (name == "f64" || name == "i64" || name == "u64") return {8, 8};

  const auto count_at = [&](std::size_t i) -> std::uint64_t {
    return i < name.size() && name[i] >= '2' && name[i] <= '4' ? name[i] - '0' : 0;
  };
  const std::uint64_t suffixed = name.ends_with('h') ? 2 : 4;
  const std::uint64_t scalar = arguments.empty() ? suffixed : layout_of(arguments[0]).alignment;
  if (name.starts_with("vec") && count_at(3) != 0 && scalar <= 8)
    return vector_of(count_at(3), scalar);
  if (name.starts_with("mat") && count_at(3) != 0 && count_at(5) != 0 && scalar <= 8) {
    const std::uint64_t column = vector_of(count_at(5), scalar).alignment;
    return {count_at(3) * column, column};
  }
  refuse(name, "a buffer cannot have this type");
}

Layout Declarations::layout_of_array(std::string_view place, const std::vector<Tokens>& arguments) {
  const Layout element = layout_of(arguments[0]);
  const std::uint64_t stride = round_up(element.bytes, element.alignment);
  if (arguments.size() == 1) return {0, element.alignment, stride};
  const std::uint64_t count = number(arguments[1]);
  if (count != 0 && stride > kMostNumber / count)
    refuse(place, "this array has 2^32 bytes or more");
  return {stride * count, element.alignment, 0, count};
}

Layout Declarations::layout_of_struct(const Declaration& structure) {
  Layout whole;
  for (Tokens rest = structure.body; !rest.empty();) {
    const Declaration member = take_declaration(rest, true);
    const auto attribute_or = [&](std::string_view name, std::uint64_t usual) -> std::uint64_t {
      const auto found = member.attributes.find(name);
      return found == member.attributes.end() || found->second.empty()
                 ? usual
                 : std::max(number(found->second[0]), 1U);
    };
    const Layout own = layout_of(member.type);
    const std::uint64_t alignment = attribute_or("align", own.alignment);
    whole = {round_up(whole.bytes, alignment) + attribute_or("size", own.bytes),
             std::max(whole.alignment, alignment), own.stride};
    if (whole.bytes > kMostNumber) refuse(structure.name, "this struct has 2^32 bytes or more");
  }
  if (whole.stride == 0) whole.bytes = round_up(whole.bytes, whole.alignment);
  return whole;
}

}  // namespace myelin::webgpu
