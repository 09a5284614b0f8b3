#include "sim/cudart/errors.hpp"

#include <utility>

namespace myelin::sim::cudart {
namespace {

struct Description {
  cudaError_t code;
  const char* name;
  const char* text;
};

#define MYELIN_ERROR(code, text) \
  Description { code, #code, text }
constexpr Description kDescriptions[] = {
    MYELIN_ERROR(cudaSuccess, "no error"),
    MYELIN_ERROR(cudaErrorInvalidValue, "invalid argument"),
    MYELIN_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    MYELIN_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    MYELIN_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    MYELIN_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    MYELIN_ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    MYELIN_ERROR(cudaErrorMissingConfiguration, "the kernel call has no configuration"),
    MYELIN_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    MYELIN_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    MYELIN_ERROR(cudaErrorNoKernelImageForDevice, "the simulator cannot load the kernel"),
    MYELIN_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    MYELIN_ERROR(cudaErrorIllegalState, "the operation is not possible in this state"),
    MYELIN_ERROR(cudaErrorNotReady, "device not ready"),
    MYELIN_ERROR(cudaErrorAssert, "device-side assert triggered"),
    MYELIN_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    MYELIN_ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    MYELIN_ERROR(cudaErrorNotSupported, "operation not supported"),
    MYELIN_ERROR(cudaErrorStreamCaptureUnsupported, "operation not permitted during a capture"),
    MYELIN_ERROR(cudaErrorStreamCaptureInvalidated, "an earlier error spoiled the capture"),
    MYELIN_ERROR(cudaErrorStreamCaptureMerge, "the operation would merge two captures"),
    MYELIN_ERROR(cudaErrorStreamCaptureUnmatched, "the capture did not begin on this stream"),
    MYELIN_ERROR(cudaErrorStreamCaptureUnjoined, "the capture has work that was not joined"),
    MYELIN_ERROR(cudaErrorStreamCaptureIsolation, "a captured stream would wait for other work"),
    MYELIN_ERROR(cudaErrorStreamCaptureImplicit, "the default stream would wait for a capture"),
    MYELIN_ERROR(cudaErrorCapturedEvent, "the event was last recorded in a capture"),
    MYELIN_ERROR(cudaErrorUnknown, "unknown error"),
};
#undef MYELIN_ERROR

Description describe(cudaError_t code) {
  for (const Description& description : kDescriptions) {
    if (description.code == code) return description;
  }
  return {code, "unrecognized error code", "unrecognized error code"};
}

thread_local cudaError_t last_error = cudaSuccess;

}  // namespace

cudaError_t remember(cudaError_t code) {
  if (code != cudaSuccess) last_error = code;
  return code;
}

extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t code) { return describe(code).name; }
const char* cudaGetErrorString(cudaError_t code) { return describe(code).text; }

}  // extern "C"
}  // namespace myelin::sim::cudart
