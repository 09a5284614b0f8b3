// Lists on the command line: one that is read, in any type, comes back from its JSON bit for bit.
#include <myelin/oracle/compare.hpp>

#include "cli/tensors.hpp"
#include "harness.hpp"

void myelin::fuzz::fuzz_one(std::string_view input) {
  // An argument of a program ends at its first NUL.
  const std::string text(input.substr(0, input.find('\0')));
  for (std::size_t index = 0; index < std::variant_size_v<verify::Tensor::Storage>; ++index) {
    const auto dtype = static_cast<verify::Dtype>(index);
    const auto tensor =
        unless_refused<std::invalid_argument>([&] { return cli::parse_tensor(text, dtype); });
    if (!tensor) continue;
    const verify::Tensor again = cli::parse_tensor(cli::to_json_text(*tensor), dtype);
    require(again.shape() == tensor->shape(), "the copy has the same shape");
    tensor->visit([&]<class T>(std::span<const T> values) {
      require(!oracle::compare(values, again.values<T>()), "the copy has the same values");
    });
  }
}
