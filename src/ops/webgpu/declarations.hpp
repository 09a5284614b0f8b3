// The declarations at the top level of a shader, and the integers and sizes that they define.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace myelin::webgpu {

using Tokens = std::span<const std::string_view>;

/// Also a member of a struct, which has no keyword.
struct Declaration {
  /// The arguments of each, by its name.
  std::map<std::string_view, std::vector<Tokens>> attributes;
  std::string_view keyword;
  /// The address space and access of a `var`.
  std::vector<Tokens> qualifiers;
  std::string_view name;
  Tokens type;
  /// What follows the =, or what is between the braces.
  Tokens body;
};

struct Layout {
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  /// Of an array of no fixed length, which starts after `bytes`.
  std::uint64_t stride = 0;
  /// Of an array of a fixed length.
  std::uint64_t length = 0;
};

/// Its members throw CompileError.
class Declarations {
 public:
  explicit Declarations(std::string_view source);
  Declarations(const Declarations&) = delete;
  Declarations& operator=(const Declarations&) = delete;
  ~Declarations() = default;

  const std::vector<Declaration>& all() const { return all_; }

  /// The names that a function mentions, and that those which it calls do.
  std::set<std::string_view> reached_from(const Declaration& function) const;

  /// From 0 to 2^32 - 1. An override counts as its default.
  std::uint32_t number(Tokens expression);
  Layout layout_of(Tokens type);

  [[noreturn]] void refuse(std::string_view place, const std::string& why) const;

 private:
  class Nesting;

  std::int64_t evaluate(Tokens expression);
  std::int64_t operand(Tokens expression);
  /// Of a vector constant. Empty if there is none.
  Tokens component(std::string_view name, std::string_view axis) const;
  Layout layout_of_struct(const Declaration& structure);
  Layout layout_of_array(std::string_view place, const std::vector<Tokens>& arguments);

  std::string_view source_;
  std::vector<std::string_view> tokens_;
  std::vector<Declaration> all_;
  std::map<std::string_view, const Declaration*> named_;
  std::map<std::string_view, std::int64_t> numbers_;
  std::map<std::string_view, Layout> layouts_;
  int depth_ = 0;
};

}  // namespace myelin::webgpu
