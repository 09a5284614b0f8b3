#include "ops/call.hpp"

namespace myelin::detail {
namespace {

bool overlap(const Argument& a, const Argument& b) {
  const auto a_begin = reinterpret_cast<std::uintptr_t>(a.data);
  const auto b_begin = reinterpret_cast<std::uintptr_t>(b.data);
  return a.needed != 0 && b.needed != 0 && a_begin < b_begin + b.needed * b.element_bytes &&
         b_begin < a_begin + a.needed * a.element_bytes;
}

bool needs_workspace(const OpEntry& entry, const void* op, const Call& call) {
  return entry.needs_workspace != nullptr && entry.needs_workspace(op, call.variant);
}

}  // namespace

std::size_t element_count(const char* op, const char* name, std::size_t rows, std::size_t columns) {
  constexpr std::size_t kMost = kLargestArrayBytes / 4;
  if (rows > kMost || columns > kMost || (columns != 0 && rows > kMost / columns)) {
    refuse(op, ": ", name, " is ", rows, " x ", columns, ", but the limit is 2^54 elements");
  }
  return rows * columns;
}

void require_size(const char* op, const char* name, std::size_t size, std::size_t needed) {
  if (size < needed) refuse(op, ": ", name, " has ", size, " elements, but needs ", needed);
}

void StreamCall::check_all(std::span<const Argument> arguments) const {
  const Argument workspace = argument("the workspace", state_.lent, state_.lent.size());
  // A short argument would seem to overlap whatever lies after it.
  for (const Argument& each : arguments) require_size(op_, each.name, each.size, each.needed);
  for (const Argument& each : arguments) {
    if (each.needed == 0) continue;
    if (each.data == nullptr) refuse(op_, ": ", each.name, " is a null pointer");
    if (reinterpret_cast<std::uintptr_t>(each.data) % each.element_bytes != 0) {
      refuse(op_, ": ", each.name, " is not aligned to ", each.element_bytes, " bytes");
    }
    if (each.owner != nullptr && each.owner != state_.device.get()) {
      refuse(op_, ": the memory of ", each.name, " is another context's");
    }
    if (overlap(each, workspace)) refuse(op_, ": ", each.name, " overlaps the workspace");
    for (const Argument& other : arguments) {
      if (each.written && &other != &each && overlap(each, other)) {
        refuse(op_, ": ", each.name, " overlaps ", other.name);
      }
    }
  }
}

const OpEntry& StreamCall::entry_named(std::string_view entry_name) const {
  const Device& device = *state_.device;
  const auto found = device.ops().find(entry_name);
  if (found == device.ops().end()) {
    throw Error(Error::Kind::Unavailable, Reason::KernelSpecializationUnavailable,
                concat("the ", to_string(device.info().backend), " backend has no ", op_));
  }
  state_.last_entry = &found->second;
  return found->second;
}

void StreamCall::run(std::string_view entry_name, const void* op,
                     std::size_t workspace_bytes) const {
  const OpEntry& entry = entry_named(entry_name);
  Call call{state_.handle, nullptr, state_.variant};
  if (needs_workspace(entry, op, call)) call.workspace = state_.workspace(workspace_bytes);
  if (Status failure = entry.run(*state_.device, call, op)) {
    failure->text = concat(op_, ": ", failure->text);
    detail::check(failure);
  }
}

void StreamCall::note(std::string_view entry_name, std::shared_ptr<const void> op,
                      std::size_t workspace_bytes) const {
  const OpEntry& entry = entry_named(entry_name);
  Call call{nullptr, nullptr, state_.variant};
  if (!needs_workspace(entry, op.get(), call)) workspace_bytes = 0;
  if (!state_.lent.empty()) call.workspace = state_.workspace(std::exchange(workspace_bytes, 0));
  if (state_.noted) state_.noted->push_back({op_, &entry, std::move(op), call, workspace_bytes});
}

}  // namespace myelin::detail
