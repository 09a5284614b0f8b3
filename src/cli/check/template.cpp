#include "cli/check/template.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "cli/check/build.hpp"
#include "cli/command.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using detail::concat;
using verify::Dtype;
using verify::Parameter;
using verify::Values;

std::string cxx_type(Dtype dtype) {
  const std::string_view name = to_string(dtype);
  if (dtype == Dtype::F32) return "float";
  return concat(name.front() == 'u' ? "std::uint" : "std::int", name.substr(1), "_t");
}

std::string literal(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) quoted += c == '"' || c == '\\' ? concat('\\', c) : concat(c);
  return quoted + '"';
}

std::string comment(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\\'; }, ' ');
  return "// " + text + "\n";
}

/// Hands out a name for each variable: an argument and a result may share theirs.
class Names {
 public:
  std::string take(std::string name, const char* suffix) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    while (!taken_.insert(name).second) name += suffix;
    return name;
  }

 private:
  std::set<std::string> taken_{"call", "stream", "default", "new", "signed", "true", "false"};
};

/// An op does not declare its results, so they are read off the oracle. The input has the default
/// types, and of a sample the fewest empty arrays and unusual scalars.
Values typical_input(const verify::Op& op) {
  constexpr std::uint64_t kSample = 64;
  const auto oddness = [&](const Values& arguments) {
    std::pair<int, int> odd;
    for (const Parameter& parameter : op.parameters) {
      if (parameter.dtypes.empty()) continue;
      odd.first += arguments[parameter.name].dtype() != parameter.dtypes.front() ? 1 : 0;
      const verify::Tensor& tensor = arguments[parameter.name];
      odd.second += tensor.size() < 2 ? 1 : 0;
      if (tensor.shape().empty() && parameter.fallback)
        odd.second += std::ranges::equal(tensor.bytes(), parameter.fallback->bytes()) ? 0 : 1;
    }
    return odd;
  };
  Values best;
  for (std::uint64_t seed = 0; seed < kSample; ++seed) {
    verify::Choices choices(seed);
    Values arguments = op.complete(op.draw(choices));
    if (seed == 0 || oddness(arguments) < oddness(best)) best = std::move(arguments);
  }
  return best;
}

std::string fetch_argument(const Parameter& parameter, const Values& typical, Names& names) {
  const std::string name = literal(parameter.name);
  const std::string variable = "  [[maybe_unused]] const auto " + names.take(parameter.name, "_in");
  std::string help = parameter.name + ": " + parameter.help;
  if (!parameter.words.empty()) {
    for (const std::string& word : parameter.words)
      help += (&word == parameter.words.data() ? "; one of " : ", ") + word;
    return concat("  ", comment(help), variable, " = call.word(", name, ");\n");
  }
  const Dtype dtype = typical[parameter.name].dtype();
  if (parameter.fallback && parameter.fallback->size() == 0) help += "; empty if it is not given";
  std::string guard;
  for (const Dtype other : parameter.dtypes) {
    if (other == dtype) continue;
    help += "; may be " + cxx_type(other);
    guard = concat("  if (!call.input_is<", cxx_type(dtype), ">(", name, ")) return call.decline(",
                   literal(concat(parameter.name, " is not ", to_string(dtype))), ");\n");
  }
  const bool scalar = parameter.ranks == std::vector<std::size_t>{0};
  return concat("  ", comment(help), guard, variable, " = call.", scalar ? "scalar<" : "input<",
                cxx_type(dtype), ">(", name, ");\n");
}

}  // namespace

std::string kernel_template(const verify::Op& op) {
  const Values arguments = typical_input(op);
  const Values results = op.oracle(arguments);
  std::string text = concat(comment(op.name + ": " + op.summary), "//\n",
                            comment("For example " + describe(arguments)),
                            comment("gives " + describe(results) + "."), "//\n",
                            comment(concat("Check it with: ", shell_quoted(program_name()),
                                           " check FILE.cu --op ", shell_quoted(op.name))),
                            comment("It is compiled with " + float_flags() + "."),
                            "#include <myelin/kernel.hpp>\n\n"
                            "void myelin_kernel(myelin::kernel::Call& call) {\n"
                            "  // An array has .data on the device, row-major and aligned to its "
                            "element only, and .size,\n"
                            "  // .rank and .shape[i] on the host. Any size may be 0.\n\n");
  Names names;
  for (const Parameter& parameter : op.parameters)
    text += fetch_argument(parameter, arguments, names);
  text += "\n  // The results, of which every element must be written.\n";
  for (const auto& [name, tensor] : results.tensors) {
    text += concat("  [[maybe_unused]] const auto ", names.take(name, "_out"), " = call.output<",
                   cxx_type(tensor.dtype()), ">(", literal(name), ");\n");
  }
  return text +
         "\n  [[maybe_unused]] const cudaStream_t stream = call.stream();\n"
         "  // Launch your kernels here: kernel<<<blocks, threads, 0, stream>>>(...).\n"
         "  // call.scratch<T>(count) lends device memory, and call.decline(\"why\") skips an "
         "input.\n"
         "}\n";
}

}  // namespace myelin::cli
