#include "formats/npy.hpp"

#include "files.hpp"

void myelin::fuzz::fuzz_file(formats::Source source) {
  const formats::NpyArray array(source);
  // The writer throws unless there are as many values as the shape says.
  formats::encode_npy(array.shape(), array.as<float>());
  array.as<std::int32_t>();
  array.as<std::uint64_t>();
  array.as<std::int8_t>();
}
