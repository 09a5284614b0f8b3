// The input of a network. The first byte picks its shape, and the rest is the file.
#include "formats/spiking/ticks.hpp"

#include <algorithm>
#include <array>

#include "files.hpp"
#include "formats/spiking/graph.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  static const std::array<formats::Shape, 4> kShapes = {{{1}, {2}, {1, 3}, {2, 3}}};
  if (source.bytes.size() < 2) return;
  const auto choice = std::to_integer<std::size_t>(source.bytes[0]);
  const formats::Shape& shape = kShapes[choice % 4];
  formats::TickHints hints{{"--as"}};
  if (choice / 4 % 4 == 1) hints.first_column = 2;
  source.bytes = source.bytes.subspan(1);

  formats::TickFile file(std::make_unique<formats::InputFile>(source), shape, hints);
  const std::size_t each = file.batch().value_or(1) * formats::size_of(shape);
  require(file.ticks() * each <= source.bytes.size(), "each value takes a byte of the file");
  std::vector<float> whole(file.ticks() * each);
  file.read(0, whole);
  std::vector<float> last(each);
  file.read(file.ticks() - 1, last);
  require(std::ranges::equal(last, std::span(whole).last(each)), "a tick is the same when alone");
}
