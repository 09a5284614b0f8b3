// The reader of a shader's interface. In the library it gets only what the compiler has accepted.
#include <algorithm>

#include "harness.hpp"
#include "ops/webgpu/interface.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  try {
    const webgpu::Interface shader = webgpu::read_interface(input, {});
    const auto [x, y, z] = shader.workgroup;
    require(x != 0 && y != 0 && z != 0, "a workgroup is not empty");
    const auto place = [](const webgpu::Slot& slot) { return std::pair(slot.group, slot.binding); };
    require(
        std::ranges::adjacent_find(shader.slots, std::greater_equal(), place) == shader.slots.end(),
        "slots are in order, and none is there twice");
  } catch (const webgpu::CompileError& error) {
    require(error.line() <= input.size() && error.column() <= input.size(),
            "a place is in the text");
  }
}
