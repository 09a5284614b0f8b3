#include "runtime/parts.hpp"

#include <dlfcn.h>

namespace myelin::detail {
namespace {

std::filesystem::path library_folder() noexcept {
  static const char anchor = 0;
  Dl_info library{};
  if (dladdr(&anchor, &library) == 0 || library.dli_fname == nullptr) return {};
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored).parent_path();
}

// Found at load time: the loader's path may be relative, and the program may change folder later.
const std::filesystem::path kLibraryFolder = library_folder();

}  // namespace

std::filesystem::path private_part(std::string_view file_name) {
  return kLibraryFolder / "myelin" / file_name;
}

}  // namespace myelin::detail
