// Z3's answer for one formula. Standard input has int32s: the number of variables, for each of them
// 0 if it is free, 1 if true or -1 if false, then the literals as in DIMACS. Standard output gets
// 'u' for no model, or 's' and a byte for each variable.
#include <sys/prctl.h>
#include <z3.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

bool read_number(std::int32_t& number) { return std::fread(&number, sizeof number, 1, stdin) == 1; }

/// A fixed one is a constant, so that checking a model takes Z3 no term for each variable and
/// clause. With a million variables those would cost many seconds.
bool make_variables(Z3_context z3, std::vector<Z3_ast>& variables) {
  int name = 0;
  for (Z3_ast& variable : variables) {
    std::int32_t fixed = 0;
    if (!read_number(fixed)) return false;
    if (fixed != 0) {
      variable = fixed > 0 ? Z3_mk_true(z3) : Z3_mk_false(z3);
    } else {
      variable = Z3_mk_const(z3, Z3_mk_int_symbol(z3, name++), Z3_mk_bool_sort(z3));
    }
  }
  return true;
}

bool add_clauses(Z3_context z3, Z3_solver solver, const std::vector<Z3_ast>& variables) {
  std::vector<Z3_ast> clause;
  for (std::int32_t literal = 0; read_number(literal);) {
    const auto variable = static_cast<std::size_t>(std::llabs(literal));
    if (variable > variables.size()) return false;
    if (literal != 0) {
      clause.push_back(literal > 0 ? variables[variable - 1]
                                   : Z3_mk_not(z3, variables[variable - 1]));
      continue;
    }
    Z3_solver_assert(z3, solver,
                     clause.empty() ? Z3_mk_false(z3) : Z3_mk_or(z3, clause.size(), clause.data()));
    clause.clear();
  }
  return clause.empty() && std::feof(stdin) != 0;
}

void write_model(Z3_context z3, Z3_model model, const std::vector<Z3_ast>& variables) {
  Z3_model_inc_ref(z3, model);
  for (Z3_ast variable : variables) {
    Z3_ast value = nullptr;
    Z3_model_eval(z3, model, variable, true, &value);
    std::putchar(Z3_get_bool_value(z3, value) == Z3_L_TRUE ? 1 : 0);
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the caller takes any other end as no answer
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::int32_t count = 0;
  if (!read_number(count) || count < 0) return 2;
  Z3_context z3 = Z3_mk_context(Z3_mk_config());
  // This logic goes straight to Z3's SAT solver.
  Z3_solver solver = Z3_mk_solver_for_logic(z3, Z3_mk_string_symbol(z3, "QF_FD"));
  Z3_solver_inc_ref(z3, solver);
  std::vector<Z3_ast> variables(count);
  if (!make_variables(z3, variables) || !add_clauses(z3, solver, variables)) return 2;

  const Z3_lbool answer = Z3_solver_check(z3, solver);
  if (answer == Z3_L_UNDEF) return 1;
  std::putchar(answer == Z3_L_TRUE ? 's' : 'u');
  if (answer == Z3_L_TRUE) write_model(z3, Z3_solver_get_model(z3, solver), variables);
  // Z3 would take long to free its terms one by one.
  std::_Exit(std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : 1);
}
