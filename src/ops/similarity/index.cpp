#include "ops/similarity/access.hpp"
#include "runtime/ops/similarity.hpp"

namespace myelin {
namespace {

constexpr const char* kIndex = "CosineIndex";

CosineIndex upload_index(const Context& context, std::span<const float> keys, std::size_t count,
                         std::size_t dim) {
  detail::HostCall call(kIndex, context);
  detail::require_indexable(kIndex, count);
  return CosineIndexAccess::owning(
      call.stream(), call.input("keys", keys, detail::vector_floats(kIndex, "keys", count, dim)),
      count, dim);
}

}  // namespace

CosineIndex CosineIndexAccess::owning(Stream& stream, Buffer<float> keys, std::size_t count,
                                      std::size_t dim) {
  auto own = std::make_shared<const Buffer<float>>(std::move(keys));
  CosineIndex index(stream, own->view(), count, dim);
  index.own_keys_ = std::move(own);
  stream.synchronize();
  return index;
}

CosineIndex::CosineIndex(const Context& context, std::span<const float> keys, std::size_t count,
                         std::size_t dim)
    : CosineIndex(upload_index(context, keys, count, dim)) {}

CosineIndex::CosineIndex(Stream& stream, View<const float> keys, std::size_t count, std::size_t dim)
    : count_(count), dim_(dim) {
  const detail::StreamCall call(kIndex, stream);
  detail::require_indexable(kIndex, count);
  const std::size_t floats = detail::vector_floats(kIndex, "keys", count, dim);
  call.check({detail::argument("keys", keys, floats)});
  if (call.is_capturing()) {
    detail::refuse(kIndex, ": this allocates, so do it before the graph capture begins");
  }
  keys_ = keys.subview(0, floats);
  const bool filters = count != 0 && dim <= detail::filter::kLongestDim &&
                       call.device()->ops().contains(ops::CosinePrepare::kName);
  filter_bytes_ = filters ? ops::FilterLayout::of(count, dim).bytes : 0;
  filter_ = detail::allocate_on(call.device(), filter_bytes_);
  if (!filters) return;
  call.run(
      ops::CosinePrepare{keys.data(), count, dim, static_cast<std::byte*>(filter_.memory.get())});
}

}  // namespace myelin
