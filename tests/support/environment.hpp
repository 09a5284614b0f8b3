#pragma once

#include <filesystem>
#include <string>

namespace myelin::test {

/// Ends the whole program as skipped. Tests that may call it need a CTest entry of their own.
[[noreturn]] void skip(const std::string& reason);

/// The folder of outside data that MYELIN_DATA names. Skips without it.
std::filesystem::path data_folder();

/// False if MYELIN_TEST_FAMILIES names other families, with commas between them.
bool is_under_test(const std::string& family);

/// A fresh folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace myelin::test
