// Compiling a user's .cu file into a library that `myelin check` can load.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <myelin/capabilities.hpp>

namespace myelin::cli {

/// What the built library exports: `const char* (kernel::Call&)`. It calls myelin_kernel, and
/// returns the last error of the library's CUDA runtime, or null.
inline constexpr const char* kCheckedEntry = "myelin_checked_call";

/// The float flags that every kernel is compiled with, for help texts.
std::string float_flags();

struct KernelTarget {
  Backend backend = Backend::Sim;
  std::string device_name;
  /// Such as 90.
  int architecture = 0;
};

/// Lives in a temporary folder as long as this object.
class KernelLibrary {
 public:
  /// nvcc's messages go to standard error. Throws std::invalid_argument if the file does not
  /// compile, and an Error of kind Unavailable if no nvcc works.
  KernelLibrary(const std::filesystem::path& source, const KernelTarget& target,
                const std::vector<std::string>& extra_flags);

  std::filesystem::path path() const { return folder_.path / "kernel.so"; }

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
  };

  Folder folder_;
};

}  // namespace myelin::cli
