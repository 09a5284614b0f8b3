#include "backends/webgpu/abort_guard.hpp"

#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <mutex>

namespace myelin::webgpu {
namespace {

thread_local sigjmp_buf* landing = nullptr;

std::mutex handler_mutex;
int guarded_calls = 0;
struct sigaction callers_action;

void on_abort(int signal, siginfo_t* about, void* context) {
  if (landing != nullptr && about->si_pid == getpid()) siglongjmp(*landing, 1);
  if ((callers_action.sa_flags & SA_SIGINFO) != 0) {
    callers_action.sa_sigaction(signal, about, context);
  } else if (callers_action.sa_handler == SIG_DFL) {
    sigaction(signal, &callers_action, nullptr);
    raise(signal);
  } else if (callers_action.sa_handler != SIG_IGN) {
    callers_action.sa_handler(signal);
  }
}

/// The process has its own handler back as soon as no call is guarded.
class Handler {
 public:
  Handler() {
    const std::scoped_lock lock(handler_mutex);
    if (guarded_calls++ != 0) return;
    struct sigaction action{};
    action.sa_sigaction = on_abort;
    // The signal stays unblocked, so the jump need not restore a mask.
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGABRT, &action, &callers_action);
  }
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;
  ~Handler() {
    landing = nullptr;
    const std::scoped_lock lock(handler_mutex);
    if (--guarded_calls == 0) sigaction(SIGABRT, &callers_action, nullptr);
  }
};

}  // namespace

bool returns(void (*call)(const void* argument), const void* argument) {
  const Handler handler;
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) return false;
  landing = &here;
  call(argument);
  return true;
}

}  // namespace myelin::webgpu
