#include <z3.h>

#include <algorithm>

#include "proven/term.hpp"
#include "runtime/errors.hpp"

namespace myelin::webgpu {
namespace {

using detail::concat;
using detail::refuse;
using Outcome = Obligation::Outcome;

// What WebGPU promises of every adapter, so that a proof holds on all of them.
constexpr int kAlignment = 256;
constexpr int kMostWorkgroups = 65535;

bool has_array(const Slot& slot) { return slot.element_bytes != 0 || slot.fixed_length != 0; }

void check_fit(const Launch& launch) {
  const Interface& shader = launch.kernel.interface();
  if (shader.workgroup.y != 1 || shader.workgroup.z != 1)
    refuse("prove: the workgroup of ", shader.entry, " has more than one dimension");
  if (launch.multiple_of == 0 ||
      launch.most_items / launch.multiple_of * launch.multiple_of < launch.fewest_items) {
    refuse("prove: no multiple of ", launch.multiple_of, " lies from ", launch.fewest_items, " to ",
           launch.most_items, ", so anything could be proved");
  }
  if (has_invocation(launch.workgroups)) refuse("prove: the grid depends on the invocation");
  for (const Slot& slot : shader.slots) {
    if (has_array(slot) && !launch.arrays.contains(slot.name))
      refuse("prove: nothing is declared of the array ", slot.name);
  }
  for (const auto& [name, use] : launch.arrays) {
    const auto slot = std::ranges::find(shader.slots, name, &Slot::name);
    if (slot == shader.slots.end() || !has_array(*slot))
      refuse("prove: the shader has no array that is called ", name);
    if (has_invocation(use.length) || has_invocation(use.start_byte))
      refuse("prove: the binding of ", name, " depends on the invocation");
  }
}

std::vector<Obligation> obligations_of(const Launch& launch) {
  const std::string given =
      concat("(declare-const items Int)\n(declare-const invocation Int)\n",
             "(define-fun workgroups () Int ", smtlib_of(launch.workgroups), ")\n",
             "(define-fun invocations () Int (* workgroups ", launch.kernel.interface().workgroup.x,
             "))\n", "(define-fun works () Bool (and (< invocation invocations) ",
             launch.guarded ? "(< invocation items)" : "true", "))\n",
             "(assert (<= ", launch.fewest_items, " items ", launch.most_items, "))\n",
             "(assert (= (mod items ", launch.multiple_of, ") 0))\n(assert (>= invocation 0))\n");
  std::vector<Obligation> list;
  const auto require = [&](const std::string& name, const auto&... claim) {
    list.push_back({name, concat("; ", name, "\n(set-logic ALL)\n", given, "(assert (not ",
                                 claim..., "))\n(check-sat)\n")});
  };
  require("the grid is within the limit", "(<= 0 workgroups ", kMostWorkgroups, ')');
  require("the grid covers the items", "(=> (< invocation items) (< invocation invocations))");
  require("no invocation works past the items", "(=> works (< invocation items))");
  for (const Slot& slot : launch.kernel.interface().slots) {
    if (!has_array(slot)) continue;
    const ArrayUse& use = launch.arrays.at(slot.name);
    const bool is_fixed = slot.fixed_length != 0;
    const std::string length = is_fixed ? concat(slot.fixed_length) : smtlib_of(use.length);
    const std::string bytes =
        concat("(+ ", slot.fixed_bytes, " (* ", slot.element_bytes, ' ', length, "))");
    const std::string highest = smtlib_of(use.highest);
    require(slot.name + " is large enough", "(and (>= ", bytes, ' ', slot.least_bytes,
            ") (=> works (and (<= 0 ", smtlib_of(use.lowest), ' ', highest, ") (< ", highest, ' ',
            length, "))))");
    if (is_fixed) continue;
    const std::string start = smtlib_of(use.start_byte);
    require(slot.name + " is aligned", "(and (>= ", start, " 0) (= (mod ", start, ' ', kAlignment,
            ") (mod ", bytes, " 4) 0))");
  }
  return list;
}

void decide(Obligation& obligation) {
  const std::unique_ptr<std::remove_pointer_t<Z3_config>, decltype(&Z3_del_config)> config(
      Z3_mk_config(), Z3_del_config);
  Z3_set_param_value(config.get(), "timeout", "10000");
  const std::unique_ptr<std::remove_pointer_t<Z3_context>, decltype(&Z3_del_context)> z3(
      Z3_mk_context(config.get()), Z3_del_context);
  // The default ends the process.
  Z3_set_error_handler(z3.get(), nullptr);
  const auto ask = [&](const std::string& script) -> std::string {
    return Z3_eval_smtlib2_string(z3.get(), script.c_str());
  };
  const std::string answer = ask(obligation.smtlib);
  if (answer == "unsat\n") obligation.outcome = Outcome::Proved;
  if (answer != "sat\n") return;
  obligation.outcome = Outcome::Refuted;
  obligation.items = std::stoull(ask("(eval items :completion true)"));
  obligation.invocation = std::stoull(ask("(eval invocation :completion true)"));
}

}  // namespace

Proof prove(const Launch& launch) {
  check_fit(launch);
  Proof proof{obligations_of(launch)};
  std::ranges::for_each(proof.obligations, decide);
  const auto proved = std::ranges::count(proof.obligations, Outcome::Proved, &Obligation::outcome);
  if (proved == std::ssize(proof.obligations)) proof.proven = Proven<Launch>(launch);
  return proof;
}

std::string Proof::report() const {
  std::string text;
  for (const Obligation& each : obligations) {
    if (each.outcome == Outcome::Refuted) {
      text += concat("refuted    ", each.name, ": with ", each.items, " items, at invocation ",
                     each.invocation, '\n');
    } else {
      text +=
          concat(each.outcome == Outcome::Proved ? "proved     " : "undecided  ", each.name, '\n');
    }
  }
  return text;
}

}  // namespace myelin::webgpu
