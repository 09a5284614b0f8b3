#include "support/environment.hpp"

#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <system_error>

namespace myelin::test {

void skip(const std::string& reason) {
  constexpr int kSkipCode = 77;
  std::cout << "SKIPPED: " << reason << '\n' << std::flush;
  std::_Exit(kSkipCode);
}

std::filesystem::path data_folder() {
  const char* folder = std::getenv("MYELIN_DATA");
  if (folder == nullptr || *folder == '\0') skip("MYELIN_DATA is not set");
  return folder;
}

bool is_under_test(const std::string& family) {
  const char* named = std::getenv("MYELIN_TEST_FAMILIES");
  if (named == nullptr || *named == '\0') return true;
  return (std::string(",") + named + ",").find("," + family + ",") != std::string::npos;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "myelin-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace myelin::test
