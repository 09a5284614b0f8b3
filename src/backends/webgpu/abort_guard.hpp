#pragma once

namespace myelin::webgpu {

/// Whether the call returned, and did not call abort().
///
/// wgpu-native aborts if it finds the device lost while it submits, waits or maps, which is where a
/// loss shows first. It holds no lock by then. So SIGABRT is caught for the length of such a call,
/// on this thread alone. The call must own nothing that has a destructor.
bool returns(void (*call)(const void* argument), const void* argument);

template <class Call>
bool returns(const Call& call) {
  return returns([](const void* erased) { (*static_cast<const Call*>(erased))(); }, &call);
}

}  // namespace myelin::webgpu
