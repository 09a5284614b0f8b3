// The groups and datasets of an HDF5 file, and how the helper program hands them over.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/source.hpp"

namespace myelin::formats {

/// The helper writes this, and then the root's record or a Failure.
inline constexpr std::string_view kTreeMagic = "myelin tree 1\n";
inline constexpr std::size_t kMaxTreeDepth = 36;
inline constexpr std::size_t kMaxTreeEntries = std::size_t{1} << 16;

/// A record is its kind as a byte, its name as a counted string, and then what the kind says.
enum class EntryKind : std::uint8_t {
  /// A uint64 count, and so many records.
  Group,
  /// A uint32 rank, uint64 sizes, and the values.
  Float32,
  Float64,
  /// The same, with counted strings.
  Text,
  /// A dataset of any other type. Nothing follows.
  Other,
  /// The name says why the file cannot be read. Nothing follows.
  Failure,
};

/// It points into the bytes that it was parsed from.
struct Entry {
  EntryKind kind = EntryKind::Other;
  std::string_view name;
  Shape shape = {};
  ByteView numbers = {};
  std::vector<std::string_view> texts = {};
  std::vector<Entry> children = {};

  const Entry* find(std::string_view child) const;
  /// How many numbers it has.
  std::size_t size() const;
  double number(std::size_t index) const;
};

/// Throws FormatError, for a Failure too.
Entry parse_tree(Source source);

}  // namespace myelin::formats
