#include <algorithm>

#include "runtime/webgpu_access.hpp"

namespace myelin::webgpu {
namespace {

using Words = std::vector<std::uint32_t>;

struct Written {
  const Slot* slot;
  View<std::uint32_t> view;
  Words before;
  Words after_first = {};
};

}  // namespace

std::optional<Divergence> check_determinism(const Dispatch& work, std::size_t runs) {
  if (runs < 2) detail::refuse("check_determinism: it takes 2 runs or more to compare");
  const Context& context = work.kernel.context();
  const std::vector<Slot>& slots = work.kernel.interface().slots;
  // An empty grid checks the bindings, and changes nothing.
  dispatch(context, {work.kernel, work.bindings, {0}});
  std::vector<Written> written;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].use != Slot::Use::ReadWrite) continue;
    const detail::Bytes& bytes = detail::WebGpuAccess::bytes(work.bindings[i]);
    const View view(static_cast<std::uint32_t*>(const_cast<void*>(bytes.data)),
                    bytes.size / sizeof(std::uint32_t));
    written.push_back({&slots[i], view, context.download(view)});
  }

  dispatch(context, work);
  for (Written& each : written) each.after_first = context.download(each.view);
  Stream stream = context.create_stream();
  for (std::size_t run = 1; run < runs; ++run) {
    for (const Written& each : written) stream.upload(each.before, each.view);
    dispatch(stream, work);
    stream.synchronize();
    for (const Written& each : written) {
      const Words after = context.download(each.view);
      const auto [first, rerun] = std::ranges::mismatch(each.after_first, after);
      if (rerun == after.end()) continue;
      const auto word = static_cast<std::size_t>(rerun - after.begin());
      return Divergence{run, each.slot->name, word * sizeof(std::uint32_t), *first, *rerun};
    }
  }
  return std::nullopt;
}

}  // namespace myelin::webgpu
