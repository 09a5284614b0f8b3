#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <myelin/verify.hpp>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/tensors.hpp"
#include "formats/error.hpp"
#include "formats/output_file.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;
using verify::Dtype;
using verify::Tensor;

struct RunOptions {
  std::string op;
  std::vector<std::string> assignments;
  std::optional<std::string> dtype;
  std::optional<std::string> folder;
};

std::string type_text(const verify::Parameter& parameter) {
  if (!parameter.words.empty()) return "word";
  std::vector<std::string_view> choices;
  choices.reserve(parameter.dtypes.size());
  for (const Dtype dtype : parameter.dtypes) choices.push_back(to_string(dtype));
  return fmt::format("{}", fmt::join(choices, "|"));
}

/// The op's arguments, or without a known op the list of them.
std::string help_for(const verify::OpList& list, const std::string& name) {
  const auto op = std::ranges::find(list.ops(), name, &verify::Op::name);
  if (op == list.ops().end()) {
    std::string text =
        fmt::format("Ops (`{} run OP --help` lists an op's arguments):\n", program_name());
    for (const verify::Op& each : list.ops())
      text += fmt::format("  {:<19} {}\n", each.name, each.summary);
    return text;
  }
  std::string text = fmt::format("{}: {}\n", op->name, op->summary);
  std::size_t name_width = 0;
  std::size_t type_width = 0;
  for (const verify::Parameter& parameter : op->parameters) {
    name_width = std::max(name_width, parameter.name.size());
    type_width = std::max(type_width, type_text(parameter).size());
  }
  for (const verify::Parameter& parameter : op->parameters) {
    std::string fallback = parameter.fallback ? to_json_text(*parameter.fallback) : "";
    if (!parameter.words.empty()) fallback = parameter.words.front();
    const std::string choices = fmt::format(": {}", fmt::join(parameter.words, ", "));
    text +=
        fmt::format("  {:<{}}  {:<{}}  {}{}{}\n", parameter.name, name_width, type_text(parameter),
                    type_width, parameter.help, parameter.words.empty() ? "" : choices,
                    fallback.empty() ? "" : " (default: " + fallback + ")");
  }
  return text;
}

bool names_a_file(const std::string& value) {
  const std::size_t first = value.find_first_not_of(" \t\r\n");
  if (first == std::string::npos || value[first] == '[')
    return formats::extension_of(value) == ".npy";
  char* end = nullptr;
  std::strtod(value.c_str(), &end);
  return *end != '\0' && (value.find_first_of("./") != std::string::npos || fs::exists(value));
}

Tensor read_value(const verify::Parameter& parameter, const std::string& value,
                  std::optional<Dtype> asked) {
  if (parameter.dtypes.size() == 1) asked = parameter.dtypes.front();
  if (names_a_file(value)) {
    const formats::NpyArray array{fs::path(value)};
    const Dtype dtype = asked ? *asked : dtype_for(array, parameter.dtypes);
    // Where u16 and f32 are both choices, the first is the bits of f16.
    const bool has_bits = array.dtype() == formats::Dtype::Uint16;
    const bool takes_bits =
        parameter.dtypes.size() > 1 && std::ranges::count(parameter.dtypes, Dtype::U16) != 0;
    if (takes_bits && std::ranges::count(parameter.dtypes, Dtype::F32) != 0 &&
        (dtype == Dtype::U16 ? holds_floats(array) : has_bits)) {
      throw std::invalid_argument(parameter.name +
                                  ": --dtype would mix up numbers and their bits; leave it out");
    }
    return read_tensor(array, dtype);
  }
  try {
    Tensor tensor = parse_tensor(value, asked.value_or(parameter.dtypes.front()));
    // A lone number will do for a vector of one.
    if (tensor.shape().empty() && parameter.ranks.front() == 1)
      return parse_tensor("[" + value + "]", tensor.dtype());
    return tensor;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(parameter.name + ": " + error.what());
  }
}

/// The type of a file that was given for an argument with the same choice of types.
std::optional<Dtype> type_of_kin(const verify::Op& op, const verify::Parameter& parameter,
                                 const verify::Values& values) {
  for (const auto& [name, tensor] : values.tensors) {
    if (op.parameter(name).dtypes == parameter.dtypes) return tensor.dtype();
  }
  return std::nullopt;
}

verify::Values read_arguments(const verify::Op& op, const RunOptions& options) {
  std::optional<Dtype> dtype;
  if (options.dtype) {
    dtype = verify::dtype_named(*options.dtype);
    const auto takes_it = [&](const auto& parameter) {
      return std::ranges::count(parameter.dtypes, *dtype) != 0;
    };
    if (std::ranges::none_of(op.parameters, takes_it)) {
      throw std::invalid_argument(
          fmt::format("{} has no argument of type {}", op.name, to_string(*dtype)));
    }
  }
  verify::Values values;
  // Files first, since a number or a list takes their type.
  std::vector<std::string> assignments;
  for (const bool files : {true, false}) {
    std::ranges::copy_if(options.assignments, std::back_inserter(assignments),
                         [&](const std::string& each) {
                           return names_a_file(each.substr(each.find('=') + 1)) == files;
                         });
  }
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
      throw std::invalid_argument(formats::in_quotes(assignment) + " is not NAME=VALUE");
    const verify::Parameter& parameter = op.parameter(assignment.substr(0, equals));
    const std::string value = assignment.substr(equals + 1);
    const auto asked = dtype || names_a_file(value) ? dtype : type_of_kin(op, parameter, values);
    const bool fresh =
        parameter.words.empty()
            ? values.tensors.emplace(parameter.name, read_value(parameter, value, asked)).second
            : values.words.emplace(parameter.name, value).second;
    if (!fresh) throw std::invalid_argument(parameter.name + " is given twice");
  }
  return op.complete(std::move(values));
}

/// [M, 0] and [0, N] hold nothing, yet their product is [M, N].
void check_empty_matrices(const verify::Values& arguments) {
  std::size_t rows = 0;
  std::size_t columns = 0;
  for (const auto& [name, tensor] : arguments.tensors) {
    if (tensor.size() != 0 || tensor.shape().size() != 2) continue;
    rows = std::max(rows, tensor.shape()[0]);
    columns = std::max(columns, tensor.shape()[1]);
  }
  check_product_size(rows, 0, columns);
}

void write_outputs(const fs::path& folder, const verify::Values& outputs,
                   const std::vector<std::string>& assignments) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw formats::FormatError(folder.string(), "cannot make the folder: " + error.message());
  std::vector<formats::OutputFile> files;
  for (const auto& [name, tensor] : outputs.tensors) {
    const fs::path path = folder / (name + ".npy");
    for (const std::string& assignment : assignments)
      refuse_overwriting(path, assignment.substr(assignment.find('=') + 1));
    files.push_back(formats::OutputFile::write(path, encode_for(path, tensor)));
  }
  for (formats::OutputFile& file : files) file.commit();
}

int run(const Common& common, const RunOptions& options, const verify::OpList& list) {
  const verify::Op& op = list.at(options.op);
  const verify::Values arguments = read_arguments(op, options);
  check_empty_matrices(arguments);
  const Context context = common.open_context();
  const verify::Values outputs = verify::run(context, op, arguments);
  if (options.folder) write_outputs(*options.folder, outputs, options.assignments);

  std::vector<std::string> members;
  for (const auto& [name, tensor] : outputs.tensors) {
    if (common.json) {
      members.push_back(dump(name) + ": " + to_json_text(tensor));
    } else if (options.folder) {
      note("wrote " + (fs::path(*options.folder) / (name + ".npy")).string());
    } else {
      std::cout << name << " = " << to_json_text(tensor) << '\n';
    }
  }
  if (common.json) {
    std::cout << fmt::format(R"({{"op": {}, "backend": "{}", "outputs": {{{}}}}})", dump(op.name),
                             to_string(context.backend()), fmt::join(members, ", "))
              << '\n';
  }
  return Success;
}

}  // namespace

Command run_command(const verify::OpList& ops) {
  const auto options = std::make_shared<RunOptions>();
  return {
      .name = "run",
      .summary = "Run any op on numbers, JSON lists or .npy files",
      .options = {{"OP", "The op's name", &options->op, true},
                  {"ARGUMENT", "NAME=VALUE, where VALUE is a number, a JSON list or an .npy file",
                   &options->assignments},
                  {"--dtype", "The type of the arguments that have a choice", &options->dtype,
                   false, "TYPE"},
                  output_option("-o,--output", "Write each output to DIR/NAME.npy",
                                &options->folder, "DIR")},
      .run = [options, &ops](const Common& common) { return run(common, *options, ops); },
      .footer = [&ops](const std::string& name) { return help_for(ops, name); }};
}

}  // namespace myelin::cli
