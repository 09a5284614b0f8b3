#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/observer.hpp"

namespace myelin::sim::checks {

/// What an access does to memory, as far as races go.
enum class Use : std::uint8_t { Read, Write, StrongRead, StrongWrite };
constexpr std::size_t kUses = 4;

constexpr bool writes(Use use) { return use == Use::Write || use == Use::StrongWrite; }
constexpr bool is_strong(Use use) { return use == Use::StrongRead || use == Use::StrongWrite; }

/// Whether two such accesses to one byte race, unless something orders them.
constexpr bool conflict(Use a, Use b) {
  return (writes(a) || writes(b)) && !(is_strong(a) && is_strong(b));
}

inline Use use_of(const Access& access) {
  if (access.kind == Access::Kind::Atomic) return Use::StrongWrite;
  const bool weak = access.order == Order::Weak;
  if (access.kind == Access::Kind::Read) return weak ? Use::Read : Use::StrongRead;
  return weak ? Use::Write : Use::StrongWrite;
}

}  // namespace myelin::sim::checks
