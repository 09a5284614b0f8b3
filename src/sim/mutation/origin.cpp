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

}  // namespace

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
