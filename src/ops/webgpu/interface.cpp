#include "ops/webgpu/interface.hpp"

#include <algorithm>
#include <utility>

#include <myelin/sizes.hpp>

#include "ops/webgpu/declarations.hpp"
#include "runtime/errors.hpp"

namespace myelin::webgpu {
namespace {

using detail::concat;

constexpr std::size_t kMostEntryPoints = 256;

bool is_entry_point(const Declaration& each) {
  const auto& marks = each.attributes;
  return marks.contains("compute") || marks.contains("vertex") || marks.contains("fragment");
}

const Declaration& entry_of(const Declarations& shader, std::string_view wanted) {
  if (std::cmp_greater(std::ranges::count_if(shader.all(), is_entry_point), kMostEntryPoints))
    shader.refuse({}, concat("the source has more than ", kMostEntryPoints, " entry points"));
  std::vector<const Declaration*> matches;
  std::string names;
  for (const Declaration& each : shader.all()) {
    if (each.keyword != "fn" || !each.attributes.contains("compute")) continue;
    names += concat(names.empty() ? "" : ", ", each.name);
    if (wanted.empty() || each.name == wanted) matches.push_back(&each);
  }
  if (matches.size() == 1) return *matches[0];
  if (names.empty()) shader.refuse({}, "the source has no @compute entry point");
  shader.refuse({}, wanted.empty()
                        ? "name one of the entry points " + names
                        : concat("there is no entry point '", wanted, "', only ", names));
}

/// Argument `index` of an attribute, which only the first must have.
std::uint32_t argument_of(Declarations& shader, const Declaration& owner,
                          std::string_view attribute, std::size_t index = 0) {
  const auto found = owner.attributes.find(attribute);
  if (found == owner.attributes.end() || found->second.empty())
    shader.refuse(owner.name, concat(owner.name, " has no @", attribute));
  return index < found->second.size() ? shader.number(found->second[index]) : 1;
}

Slot slot_of(Declarations& shader, const Declaration& variable) {
  const std::vector<Tokens>& qualifiers = variable.qualifiers;
  if (qualifiers.empty())
    shader.refuse(variable.name,
                  concat(variable.name, " is no buffer, and only those can be bound"));
  Slot slot{std::string(variable.name), argument_of(shader, variable, "group"),
            argument_of(shader, variable, "binding")};
  if (qualifiers[0][0] == "uniform") slot.use = Slot::Use::Uniform;
  if (qualifiers.back()[0] == "read_write") slot.use = Slot::Use::ReadWrite;
  const Layout layout = shader.layout_of(variable.type);
  slot.fixed_bytes = layout.bytes;
  slot.element_bytes = layout.stride;
  slot.least_bytes = layout.stride == 0 ? layout.bytes
                                        : ceil_div(layout.bytes + layout.stride, layout.alignment) *
                                              layout.alignment;
  slot.fixed_length = layout.length;
  return slot;
}

}  // namespace

Interface read_interface(std::string_view source, std::string_view entry) {
  Declarations shader(source);
  const Declaration& function = entry_of(shader, entry);
  const auto size = [&](std::size_t axis) {
    const std::uint32_t threads = argument_of(shader, function, "workgroup_size", axis);
    if (threads == 0) shader.refuse(function.name, "its workgroup is empty");
    return threads;
  };
  Interface interface{std::string(function.name), {size(0), size(1), size(2)}};

  const std::set<std::string_view> used = shader.reached_from(function);
  std::set<std::string_view> used_by_any;
  for (const Declaration& each : shader.all()) {
    if (is_entry_point(each)) used_by_any.merge(shader.reached_from(each));
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, Slot> slots;
  for (const Declaration& each : shader.all()) {
    if (each.keyword != "var") continue;
    const bool is_used = used.contains(each.name);
    if (is_used && !each.qualifiers.empty() && each.qualifiers[0][0] == "workgroup")
      interface.workgroup_bytes += shader.layout_of(each.type).bytes;
    // A buffer that nothing uses keeps its place, so that editing a body does not move the others.
    const bool is_idle_buffer = !used_by_any.contains(each.name) && !each.qualifiers.empty();
    if (!each.attributes.contains("binding") || !(is_used || is_idle_buffer)) continue;
    const Slot slot = slot_of(shader, each);
    const auto [place, is_new] = slots.emplace(std::pair(slot.group, slot.binding), slot);
    if (!is_new) {
      shader.refuse(each.name,
                    concat(slot.name, " has the group and binding of ", place->second.name));
    }
  }
  for (auto& [place, slot] : slots) interface.slots.push_back(std::move(slot));
  return interface;
}

}  // namespace myelin::webgpu
