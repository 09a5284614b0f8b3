#include <cstdlib>

#include <myelin/verify/op_list.hpp>

#include "cli/program.hpp"

namespace myelin::cli {
namespace {

Command prove_command() {
  return {.name = "prove",
          .summary = "Prove the layouts and limits with Z3",
          .take_over = [](std::vector<std::string> words) {
            hand_over("prove", std::move(words), "Z3 (Debian: libz3-dev) when it is built");
          }};
}

Program myelin_program(const verify::OpList& ops) {
  std::vector<Command> commands = op_commands(ops);
  commands.insert(commands.begin(), info_command());
  commands.insert(commands.end(), {gate_command(ops), ternary_command(), topk_command(),
                                   snn_command(), sat_command(), sim_command(), prove_command()});
  return {"myelin", "GPU kernels that come with their evidence.", std::move(commands)};
}

}  // namespace
}  // namespace myelin::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only if there is no memory to start with
int main(int argc, char** argv) {
  // Where no desktop runs, Mesa's layer that picks a display's card prints errors.
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("NODEVICE_SELECT", "1", 0);
  const auto ops = myelin::verify::OpList::built_in();
  return myelin::cli::run_program(myelin::cli::myelin_program(ops), argc, argv);
}
