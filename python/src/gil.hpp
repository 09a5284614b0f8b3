// Once the interpreter exits, Python before 3.14 ends a daemon thread that takes the GIL by
// unwinding it. Our destructors would then abort, so such a thread sleeps until the process ends.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

namespace myelin::python {

/// For work that takes the GIL, as any code in Python may.
template <class Work>
auto or_sleep(const Work& work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

class GilReleased {
 public:
  GilReleased() = default;
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased() {
    or_sleep([this] { PyEval_RestoreThread(thread_); });
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

/// Runs `work` while other threads of Python do.
template <class Work>
auto without_gil(const Work& work) {
  const GilReleased released;
  return work();
}

class GilTaken {
 public:
  GilTaken() = default;
  GilTaken(const GilTaken&) = delete;
  GilTaken& operator=(const GilTaken&) = delete;
  ~GilTaken() { PyGILState_Release(before_); }

 private:
  PyGILState_STATE before_ = or_sleep([] { return PyGILState_Ensure(); });
};

}  // namespace myelin::python
