#include "proofs/statement.hpp"

#include <stdexcept>

namespace myelin::proofs {
namespace {

Statement* current_statement = nullptr;

}  // namespace

Statement::Statement(std::optional<Fault> fault) : fault_(fault) {
  if (current_statement != nullptr) throw std::logic_error("another Statement exists");
  current_statement = this;
}

Statement::~Statement() { current_statement = nullptr; }

Statement& Statement::current() {
  if (current_statement == nullptr) throw std::logic_error("no Statement exists");
  return *current_statement;
}

z3::expr Statement::bits(const std::string& name, unsigned width) {
  return variables_.emplace_back(context_.bv_const(name.c_str(), width));
}

z3::expr Statement::below(const std::string& name, unsigned limit) {
  z3::expr variable = bits(name, 32);
  assume(z3::ult(variable, context_.bv_val(limit, 32)));
  return variable;
}

z3::expr Statement::natural(const std::string& name) {
  z3::expr variable = variables_.emplace_back(context_.int_const(name.c_str()));
  assume(variable >= 0);
  // Any counter-example refutes a twin, and a small one is quick to find and easy to read.
  if (fault_) assume(variable < 256);
  return variable;
}

void Statement::use_lemma(const z3::expr& fact) {
  lemmas_.push_back(fact);
  assume(fact);
}

std::uint64_t Statement::constant(std::uint64_t value) const {
  return fault_ && fault_->constant == value ? fault_->replacement : value;
}

}  // namespace myelin::proofs
