#include "proven/term.hpp"
#include "runtime/errors.hpp"

namespace myelin::webgpu {
namespace {

using detail::refuse;

Binding part_of(const Binding& buffer, const Slot& slot, const ArrayUse& use, std::uint32_t items) {
  // The proof shows that neither is negative.
  const auto start = static_cast<std::size_t>(value_of(use.start_byte, items));
  const auto size =
      static_cast<std::size_t>(value_of(use.length * static_cast<std::int64_t>(slot.element_bytes) +
                                            static_cast<std::int64_t>(slot.fixed_bytes),
                                        items));
  const detail::Bytes& whole = detail::WebGpuAccess::bytes(buffer);
  if (start + size > whole.size) {
    refuse("dispatch_verified: ", slot.name, " has ", whole.size, " bytes, but ", items,
           " items need ", start + size);
  }
  const std::byte* const first = static_cast<const std::byte*>(whole.data) + start;
  if (!whole.writable) return View<const std::byte>(first, size);
  return View<std::byte>(const_cast<std::byte*>(first), size);
}

Dispatch work_of(const Launch& launch, std::uint32_t items, std::vector<Binding> bindings) {
  if (items < launch.fewest_items || items > launch.most_items || items % launch.multiple_of != 0) {
    refuse("dispatch_verified: there are ", items, " items, but the proof is for multiples of ",
           launch.multiple_of, " from ", launch.fewest_items, " to ", launch.most_items);
  }
  const std::vector<Slot>& slots = launch.kernel.interface().slots;
  for (std::size_t i = 0; i < std::min(slots.size(), bindings.size()); ++i) {
    if (slots[i].element_bytes != 0)
      bindings[i] = part_of(bindings[i], slots[i], launch.arrays.at(slots[i].name), items);
  }
  return {launch.kernel,
          std::move(bindings),
          {static_cast<std::uint32_t>(value_of(launch.workgroups, items))}};
}

}  // namespace

void dispatch_verified(Stream& stream, const Proven<Launch>& launch, std::uint32_t items,
                       const std::vector<Binding>& buffers) {
  dispatch(stream, work_of(launch.value(), items, buffers));
}

void dispatch_verified(const Proven<Launch>& launch, std::uint32_t items,
                       const std::vector<Binding>& buffers) {
  dispatch(launch.value().kernel.context(), work_of(launch.value(), items, buffers));
}

}  // namespace myelin::webgpu
