#include "budget/ptxas_log.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace myelin::budget {
namespace {

constexpr auto npos = std::string_view::npos;

/// Mangled names hold a hash of the checkout's path, for anonymous namespaces. These do not.
std::string signature_of(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string name = demangled ? demangled.get() : symbol;
  for (const std::string_view noise : {"(anonymous namespace)::", "myelin::cu::", "myelin::"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != npos;) name.erase(at, noise.size());
  }
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::string without_parameters(const std::string& signature) {
  if (!signature.ends_with(')')) return signature;
  std::size_t depth = 0;
  for (std::size_t at = signature.size(); at-- > 0;) {
    if (signature[at] == ')') ++depth;
    if (signature[at] == '(' && --depth == 0) return signature.substr(0, at);
  }
  return signature;
}

/// What follows `label`, if the line has it.
std::optional<std::string_view> after(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  if (at == npos) return std::nullopt;
  return line.substr(at + label.size());
}

class Reader {
 public:
  explicit Reader(std::string_view architecture) : architecture_(architecture) {}

  void read(std::string_view line) {
    ++line_number_;
    if (line.starts_with("source: ")) {
      require_no_open_kernel();
      source_ = std::string(line.substr(line.find(' ') + 1)) + ' ';
    } else if (const auto entry = after(line, "Compiling entry function '")) {
      open_kernel(*entry);
    } else if (const auto function = after(line, "Function properties for ")) {
      // Functions that a kernel calls have such lines too.
      frame_is_kernels_ = kernel_ && *function == symbol_;
    } else if (kernel_ && frame_is_kernels_ && after(line, " bytes stack frame")) {
      kernel_->counts["stack_bytes"] = number_before(line, " bytes stack frame");
      kernel_->counts["spill_bytes"] =
          number_before(line, " bytes spill stores") + number_before(line, " bytes spill loads");
    } else if (kernel_ && after(line, ": Used ")) {
      close_kernel(*kernel_, line);
    }
  }

  std::vector<Row> finish() && {
    require_no_open_kernel();
    // Parameters are spelled out only where they tell overloads apart.
    std::map<std::string, int> uses;
    for (const Row& row : rows_) ++uses[without_parameters(row.name)];
    for (Row& row : rows_) {
      if (const std::string name = without_parameters(row.name); uses[name] == 1) row.name = name;
    }
    std::ranges::sort(rows_, {}, &Row::name);
    if (const auto twice = std::ranges::adjacent_find(rows_, {}, &Row::name); twice != rows_.end())
      throw std::invalid_argument("there are two reports of " + twice->name);
    return std::move(rows_);
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw std::invalid_argument("line " + std::to_string(line_number_) + ": " + problem);
  }

  void require_no_open_kernel() const {
    if (kernel_) refuse("the report of " + kernel_->name + " has no count of registers");
  }

  std::uint64_t number_before(std::string_view line, std::string_view unit) const {
    const std::size_t end = line.find(unit);
    const std::string_view before = line.substr(0, end == npos ? 0 : end);
    const std::string_view digits = before.substr(before.rfind(' ') + 1);
    std::uint32_t number = 0;
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (result.ec != std::errc() || result.ptr != digits.data() + digits.size())
      refuse("expected a number of" + std::string(unit));
    return number;
  }

  void open_kernel(std::string_view rest) {
    require_no_open_kernel();
    const auto target = after(rest, "' for '");
    if (!target || !target->ends_with('\'')) refuse("expected a kernel's name and architecture");
    symbol_ = rest.substr(0, rest.find('\''));
    frame_is_kernels_ = false;
    if (target->substr(0, target->size() - 1) == architecture_)
      kernel_ = Row{source_ + signature_of(symbol_)};
  }

  void close_kernel(Row& kernel, std::string_view line) {
    if (kernel.counts.empty()) refuse("the report of " + kernel.name + " has no stack frame");
    kernel.counts["registers"] = number_before(line, " registers");
    kernel.counts["shared_bytes"] =
        after(line, " bytes smem") ? number_before(line, " bytes smem") : 0;
    rows_.push_back(std::move(kernel));
    kernel_.reset();
  }

  std::string_view architecture_;
  std::size_t line_number_ = 0;
  std::string source_;
  std::string symbol_;
  bool frame_is_kernels_ = false;
  std::optional<Row> kernel_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> parse_ptxas_log(std::string_view log, std::string_view architecture) {
  if (log.starts_with("\xEF\xBB\xBF")) log.remove_prefix(3);
  Reader reader(architecture);
  while (!log.empty()) {
    std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    reader.read(line);
  }
  return std::move(reader).finish();
}

}  // namespace myelin::budget
