#include "sim/mutation/origin.hpp"

#include <algorithm>
#include <filesystem>

namespace myelin::sim::mutation {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSystemFolders[] = {"/usr/include/", "/usr/lib/", "/usr/local/include/",
                                               "/usr/local/cuda"};
/// These are libraries wherever they lie.
constexpr std::string_view kLibraryFolders[] = {"/include/c++/", "/include/cccl/", "/cub/",
                                                "/thrust/",      "/cuda/std/",     "/libcudacxx/"};

/// The folder of the toolkit's headers that holds this file, or an empty path.
fs::path toolkit_of(const fs::path& file) {
  std::error_code ignored;
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / "cuda_runtime.h", ignored)) return folder;
  }
  return {};
}

bool has_line(const ptx::Instruction& instruction) {
  return std::ranges::any_of(instruction.positions, [](auto place) { return place.line != 0; });
}

bool mentions(const ptx::Operand& operand, const std::string& name) {
  return operand.name == name ||
         std::ranges::any_of(operand.parts, [&](const auto& part) { return mentions(part, name); });
}

bool reads(const ptx::Instruction& instruction, const std::string& name) {
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const ptx::Operand& operand = instruction.operands[i];
    const bool is_result = i == 0 && operand.kind != ptx::Operand::Kind::Address;
    if (!is_result && mentions(operand, name)) return true;
  }
  return instruction.guard == name;
}

}  // namespace

std::size_t placed_user_of(const ptx::Function& function, std::size_t index) {
  const auto& body = function.body;
  std::size_t last = index;
  for (std::size_t next = index + 1; next < body.size() && !has_line(body[last]); ++next) {
    const std::vector<ptx::Operand>& operands = body[last].operands;
    if (operands.empty() || operands[0].kind != ptx::Operand::Kind::Name) break;
    if (reads(body[next], operands[0].name)) last = next;
  }
  return last;
}

Origin origin_of(std::string_view file) {
  using enum Origin::Kind;
  std::error_code error;
  fs::path path = fs::weakly_canonical(file, error);
  if (error) path = file;
  const std::string text = path.string();

  if (const fs::path toolkit = toolkit_of(path); !toolkit.empty()) {
    const bool thin = path.parent_path() == toolkit || path.parent_path() == toolkit / "crt";
    return {thin && path.stem() != "cooperative_groups" ? Intrinsic : Library, text};
  }
  const bool installed =
      std::ranges::any_of(kSystemFolders, [&](auto folder) { return text.starts_with(folder); }) ||
      std::ranges::any_of(kLibraryFolders,
                          [&](auto folder) { return text.find(folder) != std::string::npos; });
  return {installed ? Library : Project, text};
}

bool chooses_a_division(const ptx::Function& function, std::size_t index) {
  constexpr std::string_view kTest[] = {"or.b64", "and.b64", "setp.eq.s64", "bra"};
  const auto& body = function.body;
  const auto* part = std::ranges::find(kTest, body[index].mnemonic);
  const auto place = static_cast<std::size_t>(part - kTest);
  if (part == std::end(kTest) || index < place) return false;
  const std::size_t first = index - place;
  if (first + std::size(kTest) >= body.size()) return false;
  for (std::size_t i = 1; i < std::size(kTest); ++i) {
    if (body[first + i].mnemonic != kTest[i]) return false;
  }
  const std::string& next = body[first + std::size(kTest)].mnemonic;
  return body[first + 1].operands.at(2).value == 0xFFFFFFFF00000000 &&
         (next.starts_with("div.") || next.starts_with("rem."));
}

}  // namespace myelin::sim::mutation
