#include "cli/check/harness_call.hpp"

#include "runtime/access.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using detail::concat;

/// The harness keeps copies of scratch on the host too.
constexpr std::size_t kMostScratchBytes = std::size_t{1} << 30;

template <class Map>
const auto& lookup(const Map& map, const char* name, const char* what) {
  if (const auto found = map.find(name); found != map.end()) return found->second;
  std::string names;
  for (const auto& entry : map) names += (names.empty() ? "; it has " : ", ") + entry.first;
  throw std::invalid_argument(concat("the op has no ", what, " '", name, "'", names));
}

}  // namespace

HarnessCall::HarnessCall(const Context& context, verify::Placement placement,
                         const verify::Values& arguments, const verify::Values& expected)
    : arguments_(arguments),
      expected_(expected),
      scratch_(context, {placement.poison, 0, placement.bare}),
      harness_(context, placement),
      stream_(static_cast<CUstream_st*>(harness_.stream().native_handle())) {
  for (const auto& named : arguments.tensors) {
    inputs_[named.first] = named.second.visit([&](auto values) -> const void* {
      using Element = decltype(values)::value_type;
      return harness_.input<Element>(named.first, named.second).data();
    });
  }
  for (const auto& named : expected.tensors) {
    outputs_[named.first] = named.second.visit([&](auto values) -> const void* {
      using Element = decltype(values)::value_type;
      return harness_.output<Element>(named.first, named.second.shape()).data();
    });
  }
}

std::string_view HarnessCall::word(const char* name) const {
  return lookup(arguments_.words, name, "word");
}

std::string_view HarnessCall::type_of(const char* name) const {
  return to_string(lookup(arguments_.tensors, name, "input").dtype());
}

kernel::Array<void> HarnessCall::find(Place place, const char* name, std::string_view type) const {
  const bool is_output = place == Place::Output;
  const verify::Tensor& tensor = is_output ? lookup(expected_.tensors, name, "output")
                                           : lookup(arguments_.tensors, name, "input");
  if (to_string(tensor.dtype()) != type) {
    throw std::invalid_argument(
        concat(name, " is ", to_string(tensor.dtype()), " in this input, not ", type));
  }
  if (place == Place::Host && !tensor.shape().empty())
    throw std::invalid_argument(concat(name, " is an array, not a scalar"));
  const void* data =
      place == Place::Host ? tensor.bytes().data() : (is_output ? outputs_ : inputs_).at(name);
  return {const_cast<void*>(data), tensor.size(), tensor.shape().size(), tensor.shape().data()};
}

void* HarnessCall::allocate(std::size_t count, std::size_t element_bytes) {
  if (count > kMostScratchBytes / element_bytes)
    throw std::invalid_argument(concat("scratch of ", count, " elements is more than 1 GiB"));
  scratch_.workspace(count * element_bytes);
  scratch_.stream().synchronize();
  return detail::Access::state(scratch_.stream()).lent.data();
}

verify::Harness::Outcome HarnessCall::finish() {
  verify::Harness::Outcome outcome = harness_.finish();
  if (!outcome.damage) outcome.damage = scratch_.finish().damage;
  return outcome;
}

}  // namespace myelin::cli
