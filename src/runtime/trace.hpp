#pragma once

namespace myelin::detail {

/// An NVTX range in the domain "myelin" for as long as it lives. Without the CUDA toolkit's
/// headers at build time it does nothing.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  ~TraceRange();
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace myelin::detail
