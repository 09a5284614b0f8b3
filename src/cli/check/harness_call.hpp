// The kernel::Call that a user's entry point gets.
#pragma once

#include <map>
#include <optional>
#include <string>

#include <myelin/kernel.hpp>
#include <myelin/verify/harness.hpp>

namespace myelin::cli {

class HarnessCall final : public kernel::Call {
 public:
  /// The results get the names, types and shapes of `expected`. Both must outlive this object.
  HarnessCall(const Context& context, verify::Placement placement, const verify::Values& arguments,
              const verify::Values& expected);

  std::string_view word(const char* name) const override;
  CUstream_st* stream() const override { return stream_; }
  void decline(std::string_view reason) override { declined_ = reason; }

  const std::optional<std::string>& declined() const { return declined_; }
  void synchronize() { harness_.stream().synchronize(); }
  /// Waits for the work, and reads everything back.
  verify::Harness::Outcome finish();

 private:
  std::string_view type_of(const char* name) const override;
  kernel::Array<void> find(Place place, const char* name, std::string_view type) const override;
  void* allocate(std::size_t count, std::size_t element_bytes) override;

  const verify::Values& arguments_;
  const verify::Values& expected_;
  /// Scratch is always aligned, so it has a harness of its own. That one is destroyed last, once
  /// the work has ended.
  verify::Harness scratch_;
  verify::Harness harness_;
  CUstream_st* stream_;
  std::map<std::string, const void*> inputs_;
  std::map<std::string, const void*> outputs_;
  std::optional<std::string> declined_;
};

}  // namespace myelin::cli
