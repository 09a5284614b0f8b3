#include "proven/term.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

namespace myelin::webgpu {
namespace {

using Kind = Term::Node::Kind;

std::shared_ptr<const Term::Node> node_of(Kind kind, std::vector<Term> operands = {}) {
  return std::make_shared<const Term::Node>(Term::Node{kind, 0, std::move(operands)});
}

}  // namespace

Term::Term(std::int64_t constant)
    : node_(std::make_shared<const Node>(Node{Kind::Constant, constant})) {}
Term Term::items() { return Term(node_of(Kind::Items)); }
Term Term::invocation() { return Term(node_of(Kind::Invocation)); }

Term operator+(const Term& a, const Term& b) { return Term(node_of(Kind::Sum, {a, b})); }
Term operator-(const Term& a, const Term& b) { return Term(node_of(Kind::Difference, {a, b})); }
Term operator*(const Term& a, const Term& b) { return Term(node_of(Kind::Product, {a, b})); }

Term operator/(const Term& a, std::uint32_t divisor) {
  if (divisor == 0) detail::refuse("a term is divided by 0");
  return Term(node_of(Kind::Quotient, {a, std::int64_t{divisor}}));
}

Term ceil_div(const Term& a, std::uint32_t divisor) {
  return (a + (std::int64_t{divisor} - 1)) / divisor;
}

std::string smtlib_of(const Term& term) {
  const auto& [kind, constant, operands] = term.node();
  if (kind == Kind::Items) return "items";
  if (kind == Kind::Invocation) return "invocation";
  if (kind == Kind::Constant) {
    const std::string digits = std::to_string(constant);
    return constant < 0 ? "(- " + digits.substr(1) + ")" : digits;
  }
  const std::map<Kind, const char*> marks{
      {Kind::Sum, "+"}, {Kind::Difference, "-"}, {Kind::Product, "*"}, {Kind::Quotient, "div"}};
  return detail::concat('(', marks.at(kind), ' ', smtlib_of(operands[0]), ' ',
                        smtlib_of(operands[1]), ')');
}

bool has_invocation(const Term& term) {
  return term.node().kind == Kind::Invocation ||
         std::ranges::any_of(term.node().operands, has_invocation);
}

std::int64_t value_of(const Term& term, std::int64_t items) {
  const auto& [kind, constant, operands] = term.node();
  if (operands.empty()) return kind == Kind::Items ? items : constant;
  const std::int64_t a = value_of(operands[0], items);
  const std::int64_t b = value_of(operands[1], items);
  if (kind == Kind::Quotient) return a / b - (a % b < 0 ? 1 : 0);
  std::int64_t result = 0;
  const bool overflows = kind == Kind::Sum          ? __builtin_add_overflow(a, b, &result)
                         : kind == Kind::Difference ? __builtin_sub_overflow(a, b, &result)
                                                    : __builtin_mul_overflow(a, b, &result);
  if (overflows) detail::refuse("dispatch_verified: ", smtlib_of(term), " passes 64 bits");
  return result;
}

}  // namespace myelin::webgpu
