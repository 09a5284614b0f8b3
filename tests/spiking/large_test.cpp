// Offsets of 2^31 elements. This needs 20 GiB, so it runs on a GPU alone.
#include <myelin/spiking.hpp>

#include "support/backend.hpp"
#include "support/catch.hpp"

namespace myelin {
namespace {

using test::context;
using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

/// Zeros, but for a last element of 1.
Buffer<float> ending_in_one(Stream& stream, std::size_t count) {
  if (context().capabilities().memory_bytes < std::size_t{20} << 30)
    test::skip("the device has less than 20 GiB");
  auto values = context().allocate<float>(count);
  reset_membrane(stream, values);
  reset_membrane(stream, values.view().subview(count - 1, 1), 1);
  return values;
}

template <class T>
std::vector<T> last_two(const Buffer<T>& buffer) {
  return context().download(buffer.view().subview(buffer.size() - 2, 2));
}

TEST_CASE("the last of more than 2^31 currents fires its neuron") {
  const RunShape shape{.neurons = 1 << 23, .ticks = 264};
  Stream stream = context().create_stream();
  const auto currents = ending_in_one(stream, shape.ticks * shape.neurons);
  for (const ResetRule rule : {ResetRule::ToValue, ResetRule::Subtract}) {
    auto membrane = context().upload(Floats(shape.neurons));
    auto refractory = context().upload(Words(shape.neurons));
    auto spikes = context().allocate<std::uint32_t>(shape.ticks * spike_words(shape.neurons));
    lif_step(stream, {.rule = {rule}}, currents, shape, {membrane, refractory}, {spikes});
    stream.synchronize();
    CHECK(last_two(spikes) == Words{0, 0x80000000});
    CHECK(last_two(refractory) == Words{0, 2});
  }
}

TEST_CASE("the last of more than 2^31 synapses is read and learns") {
  constexpr std::size_t kSide = 46368;
  Stream stream = context().create_stream();
  Synapses synapses(stream, ending_in_one(stream, kSide * kSide), kSide, kSide);
  Words last(spike_words(kSide));
  last.back() = 0x80000000;
  const auto spikes = context().upload(last);
  auto pre = context().upload(Floats(kSide));
  auto post = context().upload(Floats(kSide));
  stdp(stream, {.potentiation = 0.75F, .depression = 0.25F}, 1, synapses, {spikes, pre},
       {spikes, post});

  const auto values = ending_in_one(stream, kSide);
  for (const DeviceSignal& input : {DeviceSignal{.spikes = spikes}, {.values = values}}) {
    auto currents = context().allocate<float>(kSide);
    synaptic_current(stream, synapses, input, 1, {}, currents);
    stream.synchronize();
    CHECK(last_two(currents) == Floats{0, 1.5F});
  }
}

}  // namespace
}  // namespace myelin
