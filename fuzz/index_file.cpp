// The file of a CosineIndex. One that is read comes out the same when it is written.
#include <algorithm>

#include "formats/crc32.hpp"
#include "formats/error.hpp"
#include "formats/similarity/index_format.hpp"
#include "harness.hpp"
#include "scratch_file.hpp"

namespace myelin::fuzz {
namespace {

using namespace formats;

void check_copy(ByteView bytes) {
  InputFile file(Source{bytes, "input"});
  const auto keys = unless_refused<FormatError>([&] { return parse_index(file); });
  if (!keys) return;
  std::vector<float> values(keys->count * keys->dim);
  require(values.size() * sizeof(float) == keys->bytes.size(), "the sizes agree");
  std::ranges::copy(keys->bytes, std::as_writable_bytes(std::span(values)).begin());

  static const ScratchFile scratch;
  const std::string path = scratch.holding("");
  IndexWriter writer(path, keys->count, keys->dim);
  writer.append(values);
  std::move(writer).finish().commit();
  require(as_text(InputFile(path).source().bytes) == as_text(bytes), "the copy is the same");
}

}  // namespace

void fuzz_one(std::string_view input) {
  check_copy(as_bytes(input));
  // Few inputs would get past the checksum by chance.
  std::string mended(input);
  const std::uint32_t checksum = crc32(as_bytes(input));
  check_copy(as_bytes(mended.append(as_text(std::as_bytes(std::span(&checksum, 1))))));
}

}  // namespace myelin::fuzz
