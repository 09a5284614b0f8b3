#pragma once

#include <filesystem>
#include <stdexcept>

#include "formats/source.hpp"

namespace myelin::formats {

/// The helper program is not there, or cannot start.
struct MissingHelper : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Has the program `helper` turn an HDF5 file into what parse_tree reads. Throws FormatError for
/// a file of another kind, and for one that ends the helper.
Bytes dump_hdf5(Source file, const std::filesystem::path& helper);

}  // namespace myelin::formats
