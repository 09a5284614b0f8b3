// `myelin check`: builds a user's kernel for an op of the list, and holds it to the oracle.
#include <iostream>

#include "cli/check/judge.hpp"
#include "cli/check/template.hpp"
#include "cli/json.hpp"
#include "cli/verify.hpp"
#include "formats/error.hpp"
#include "formats/input_file.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;

struct CheckOptions {
  std::optional<std::string> file;
  std::string op;
  std::vector<std::string> pins;
  bool print_template = false;
  bool bound = false;
  std::vector<std::string> nvcc_flags;
  VerifyOptions inputs;
};

int print_template(const Common& common, const CheckOptions& options, const verify::Op& op) {
  if (options.file) note("--template writes to standard output, and to no file");
  const std::string text = kernel_template(op);
  if (common.json) {
    print({{"op", op.name}, {"template", text}});
  } else {
    std::cout << text;
  }
  return Success;
}

/// The file, or those below the folder that are for this op.
std::vector<ReplayFile> read_replays(const std::string& path, const verify::Op& op) {
  std::vector<ReplayFile> files;
  for (const fs::path& file : replay_files(path)) {
    try {
      verify::Replay replay =
          verify::parse_replay(formats::as_text(formats::InputFile(file).source().bytes));
      if (replay.op != op.name) continue;
      replay.arguments = op.complete(std::move(replay.arguments));
      op.oracle(replay.arguments);  // Refuses sizes that do not fit, before anything is built.
      files.push_back({file, std::move(replay)});
    } catch (const std::invalid_argument& error) {
      throw formats::FormatError(file.string(), error.what());
    }
  }
  if (files.empty()) throw formats::FormatError(path, "there is no input for " + op.name + " here");
  return files;
}

std::string command_line(const CheckOptions& options, const std::string& file, Backend backend) {
  std::string text = shell_quoted(program_name()) + " check " + shell_quoted(file) + " --op " +
                     shell_quoted(options.op);
  for (const std::string& pin : options.pins) text += ' ' + shell_quoted(pin);
  if (options.bound) text += " --bound";
  for (const std::string& flag : options.nvcc_flags) text += " --nvcc-flag=" + shell_quoted(flag);
  return text + " --backend " + std::string(to_string(backend));
}

void refuse_misuse(const Common& common, const CheckOptions& options, const verify::Op& op,
                   const std::string& file) {
  const VerifyOptions& inputs = options.inputs;
  if (common.named_backend() == Backend::Cpu || common.named_backend() == Backend::WebGpu) {
    throw std::invalid_argument("a CUDA kernel runs on the cuda or the sim backend, not on " +
                                common.backend.value_or(""));
  }
  if (options.bound && !op.spec)
    throw std::invalid_argument(op.name + " has no spec, so there is no bound to hold it to");
  if (inputs.replay && (inputs.seed || inputs.cases))
    throw std::invalid_argument("a replay file holds its input, so it takes no --seed or --cases");
  if (inputs.junit) require_writable(*inputs.junit);
  if (inputs.junit) refuse_overwriting(*inputs.junit, file);
  if (inputs.junit && inputs.replay) refuse_overwriting(*inputs.junit, *inputs.replay);
  const formats::InputFile readable(file);
  if (!fs::is_regular_file(file)) throw formats::FormatError(file, "nvcc needs a regular file");
}

int check(const Common& common, const CheckOptions& options, const verify::Op& op) {
  if (options.print_template) return print_template(common, options, op);
  if (!options.file) throw std::invalid_argument("name a .cu file, or ask for one with --template");
  const std::string& file = *options.file;
  const VerifyOptions& inputs = options.inputs;
  refuse_misuse(common, options, op, file);
  const Pins pins(op, options.pins);
  const std::uint64_t seed = inputs.first_seed();
  const std::size_t cases = inputs.case_count();
  const auto replays = inputs.replay ? read_replays(*inputs.replay, op) : std::vector<ReplayFile>{};

  const KernelTarget target = probe_target(common);
  note("building " + file + " with " + float_flags());
  const KernelLibrary library(file, target, options.nvcc_flags);
  IsolatedKernel kernel(library.path(), target.backend, op,
                        options.bound ? HeldTo::Bound : HeldTo::Bits);

  CheckReport report{.capabilities = {target.backend, target.device_name},
                     .seed = inputs.replay ? std::nullopt : std::optional(seed),
                     .kernel = KernelSummary{file, options.bound, pins.text()}};
  Judge judge{kernel, op, pins, command_line(options, file, target.backend), report};
  inputs.replay ? judge.check_replays(replays) : judge.check_drawn(seed, cases);
  return conclude(common, inputs, report);
}

}  // namespace

Command check_command(const verify::OpList& ops) {
  const auto options = std::make_shared<CheckOptions>();
  Command command{
      "check",
      "Check a CUDA kernel of your own against an op's oracle",
      {{"KERNEL", "A .cu file that defines myelin_kernel", &options->file},
       {"PIN",
        "NAME=VALUE: only inputs with this word, number or type, such as mode=chain or x=f32",
        &options->pins},
       {"--op", "The op that it implements", &options->op, true, "OP"},
       {"--template", "Print a file to start from", &options->print_template},
       {"--bound", "Hold it to the spec's bound, and not to the oracle's bits", &options->bound},
       {.name = "--nvcc-flag",
        .help = "One more word for nvcc, after " + float_flags() + "; may be repeated",
        .target = &options->nvcc_flags,
        .value_name = "FLAG",
        .one_value_each_time = true}},
      [options, &ops](const Common& common) {
        return check(common, *options, ops.at(options->op));
      }};
  add_input_options(command, options->inputs);
  return command;
}

}  // namespace myelin::cli
