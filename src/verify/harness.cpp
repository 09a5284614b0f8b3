#include <myelin/verify/harness.hpp>

#include <algorithm>

#include <myelin/oracle/inputs.hpp>

#include "runtime/access.hpp"
#include "verify/text.hpp"

namespace myelin::verify {
namespace {

/// On each side of a buffer: wider than any one warp's access.
constexpr std::size_t kGuardBytes = 1024;
constexpr std::size_t kVectorBytes = 16;

}  // namespace

struct Harness::Slot {
  std::string name;
  Role role;
  Tensor tensor;
  std::size_t offset;
  /// Guards and all, as the device got them.
  std::vector<std::byte> image;
  Buffer<std::byte> memory;

  bool is_given() const { return role == Role::Input || role == Role::State; }

  std::optional<std::string> damage(const std::vector<std::byte>& after) const {
    const auto first_change = [&](std::size_t begin, std::size_t end) {
      const auto found =
          std::mismatch(image.data() + begin, image.data() + end, after.data() + begin);
      return static_cast<std::size_t>(found.first - image.data());
    };
    const std::size_t end = offset + tensor.bytes().size();
    if (const std::size_t at = first_change(0, offset); at != offset) {
      return concat("the guard before ", name, " was overwritten, ", offset - at,
                    " bytes before its start");
    }
    if (const std::size_t at = first_change(end, image.size()); at != image.size()) {
      return concat("the guard after ", name, " was overwritten, ", at - end,
                    " bytes past its end");
    }
    if (role != Role::Input) return std::nullopt;
    if (const std::size_t at = first_change(offset, end); at != end) {
      return concat("the input ", name, " was changed at index ",
                    (at - offset) * tensor.size() / (end - offset));
    }
    return std::nullopt;
  }
};

Harness::Harness(const Context& context, Placement placement, Runner runner)
    : context_(context),
      placement_(placement),
      runner_(std::move(runner)),
      stream_(context.create_stream()) {}

Harness::~Harness() = default;

void* Harness::place(const std::string& name, Role role, const Tensor& tensor,
                     std::size_t spare_bytes) {
  const std::size_t element = tensor.visit([](auto values) { return sizeof values[0]; });
  const std::size_t guard = placement_.bare ? 0 : kGuardBytes;
  std::size_t offset = guard;
  // Half the buffers stay aligned, since a kernel may check one pointer and trust another.
  if (oracle::Random random(placement_.skew + slots_.size());
      placement_.skew != 0 && random.below(2) == 0) {
    offset += element * (1 + random.below(kVectorBytes / element - 1));
  }

  std::vector<std::byte> image(offset + tensor.bytes().size() + spare_bytes + guard,
                               std::byte{placement_.poison});
  Buffer<std::byte> memory = context_.allocate<std::byte>(image.size());
  Slot& slot =
      slots_.emplace_back(Slot{name, role, tensor, offset, std::move(image), std::move(memory)});
  if (slot.is_given()) std::ranges::copy(tensor.bytes(), slot.image.data() + offset);
  if (!placement_.bare || slot.is_given()) stream_.upload(slot.image, slot.memory.view());
  return slot.memory.data() + offset;
}

void Harness::workspace(std::size_t bytes) {
  void* memory = place("the workspace", Role::Scratch, Tensor::zeros(Dtype::U8, {bytes}));
  stream_.use_workspace(View<std::byte>(static_cast<std::byte*>(memory), bytes));
}

void Harness::call(const std::function<void()>& queue) {
  runner_ ? runner_(stream_, queue) : queue();
}

Harness::Outcome Harness::finish() {
  stream_.synchronize();
  // The work may have been on streams of the op's own too.
  if (detail::Simulator* simulator = detail::Access::device(context_).simulator()) {
    if (const std::string text = simulator->take_all_reports(); !text.empty())
      throw Error(Error::Kind::Launch, std::nullopt, "the simulator reports " + text);
  }
  Outcome outcome;
  for (const Slot& slot : slots_) {
    const bool uploaded = !placement_.bare || slot.is_given();
    if (uploaded && !outcome.damage) outcome.damage = slot.damage(context_.download(slot.memory));
    if (slot.role != Role::Output && slot.role != Role::State) continue;
    // Only the result: before a bare one lie bytes that nothing wrote, and compute-sanitizer
    // reports a copy of those.
    Tensor result = slot.tensor;
    stream_.download(slot.memory.view().subview(slot.offset, result.bytes().size()),
                     result.bytes());
    stream_.synchronize();
    outcome.outputs.tensors.emplace(slot.name, std::move(result));
  }
  if (rearrange_) rearrange_(outcome.outputs);
  return outcome;
}

}  // namespace myelin::verify
