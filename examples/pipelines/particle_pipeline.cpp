// For each frame, culls particles by their depth and sorts the rest from near to far. The number of
// live particles and of visible ones both stay on the device, where a renderer would use them.
// Usage: particle_pipeline [BACKEND [PARTICLES]]
#include <algorithm>
#include <cstdio>
#include <iterator>
#include <random>
#include <stdexcept>
#include <string>

#include <myelin/primitives.hpp>
#include <myelin/recorder.hpp>

namespace {

/// The key is its depth, and the value its number.
using Particle = myelin::Record<float>;
constexpr float kNearPlane = 0.5F;
constexpr float kFarPlane = 60;

/// The same on the host, as a check.
std::vector<Particle> draw_order(std::span<const Particle> live) {
  std::vector<Particle> visible;
  std::ranges::copy_if(live, std::back_inserter(visible), [](const Particle& particle) {
    return kNearPlane <= particle.key && particle.key <= kFarPlane;
  });
  std::ranges::sort(visible, {}, [](Particle one) { return std::pair(one.key, one.value); });
  return visible;
}

bool run(const myelin::Context& context, std::uint32_t capacity) {
  auto particles = context.allocate<Particle>(capacity);
  auto mask = context.allocate<std::uint32_t>(capacity);
  auto visible = context.allocate<Particle>(capacity);
  auto sorted = context.allocate<Particle>(capacity);
  auto live_count = context.allocate<std::uint32_t>(1);
  auto visible_count = context.allocate<std::uint32_t>(1);

  myelin::Recorder recorder(context);
  myelin::Stream& steps = recorder.stream();
  const auto live = myelin::counted(particles, live_count);
  myelin::predicate_mask(steps, live, {myelin::Comparison::Within, kNearPlane, kFarPlane}, mask);
  myelin::compact(steps, live, mask, visible, visible_count);
  myelin::sort(steps, myelin::counted(visible, visible_count), sorted);
  myelin::CallChain frame = recorder.finish();

  std::minstd_rand random(capacity);
  std::uniform_real_distribution<float> depth(-20, 100);
  std::vector<Particle> scene(capacity);
  for (std::uint32_t i = 0; i < capacity; ++i) scene[i] = {depth(random), i};

  myelin::Stream stream = context.create_stream();
  bool right = true;
  for (const std::uint32_t alive : {capacity, capacity / 3, 0U}) {
    for (Particle& particle : scene) particle.key -= 4;
    stream.upload(scene, particles.view());
    stream.upload({&alive, 1}, live_count.view());
    frame.replay(stream);
    stream.synchronize();

    const std::uint32_t shown = context.download(visible_count)[0];
    std::printf("%u of %u particles are visible\n", shown, alive);
    right = right && context.download(sorted.view().subview(0, shown)) ==
                         draw_order(std::span(scene).first(alive));
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) try {
  myelin::ContextOptions options;
  if (argc > 1) options.backend = myelin::backend_named(argv[1]);
  if (argc > 1 && !options.backend) throw std::invalid_argument("there is no such backend");
  const bool right = run(myelin::Context(options), argc > 2 ? std::stoi(argv[2]) : 1'000'000);
  std::puts(right ? "The host agrees." : "The host disagrees.");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nUsage: particle_pipeline [cuda|cpu|sim [PARTICLES]]\n", error.what());
  return 2;
}
