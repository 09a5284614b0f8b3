#include "runtime/trace.hpp"

#ifdef MYELIN_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace myelin::detail {

#ifdef MYELIN_HAS_NVTX

namespace {

nvtxDomainHandle_t domain() {
  static nvtxDomainHandle_t handle = nvtxDomainCreateA("myelin");
  return handle;
}

}  // namespace

TraceRange::TraceRange(const char* name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &event);
}

TraceRange::~TraceRange() { nvtxDomainRangePop(domain()); }

#else

TraceRange::TraceRange(const char* /*name*/) {}
TraceRange::~TraceRange() = default;

#endif

}  // namespace myelin::detail
