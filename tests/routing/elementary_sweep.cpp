// Measures the worst errors of the shipped exp and log2 over all 2^32 inputs, against the C
// library's doubles. It fails if either passes the bound that the spec relies on.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "backends/cpu/floats.hpp"
#include "backends/cpu/math.hpp"
#include "bits/elementary.hpp"

namespace myelin {
namespace {

struct Worst {
  double error = 0;
  std::uint32_t input = 0;

  void offer(double other, std::uint32_t at) {
    if (other > error) *this = {other, at};
  }
};

/// Whether the function keeps to its bound. Where the exact answer rounds to no normal float, it
/// must give that zero, infinity or NaN.
template <class Ours, class Exact>
bool sweep(const char* name, float bound, const Ours& ours, const Exact& exact) {
  Worst relative;
  Worst ulps;
  unsigned long long wrong_specials = 0;
  cpu::with_native_math([&](auto math) {
    for (std::uint64_t i = 0; i >> 32 == 0; ++i) {
      const auto input = static_cast<std::uint32_t>(i);
      const float result = ours(math, bits::float_of(input));
      const double due = exact(double{bits::float_of(input)});
      const auto rounded = static_cast<float>(due);
      if (!std::isnormal(rounded)) {
        wrong_specials += (std::isnan(due) ? std::isnan(result) : result == rounded) ? 0 : 1;
        continue;
      }
      const double error = std::isnan(result) ? HUGE_VAL : std::abs(result - due);
      constexpr std::uint64_t kExponentField = 0x7FFULL << 52;
      const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(due) & kExponentField);
      relative.offer(error / std::abs(due) * 0x1p24, input);
      ulps.offer(error / binade * 0x1p23, input);
    }
  });
  std::printf("%-4s  %.4f ulp at 0x%08X  %.4f x 2^-24 at 0x%08X (bound %g)  %llu wrong specials\n",
              name, ulps.error, ulps.input, relative.error, relative.input, bound, wrong_specials);
  return relative.error <= bound && wrong_specials == 0;
}

int run() {
  if (!cpu::has_native_math()) {
    std::puts("SKIPPED: this processor has no AVX2 and FMA");
    return 77;
  }
  const cpu::FloatMode mode;
  const bool exp_holds = sweep(
      "exp", detail::kExpWorstError, []<class Math>(Math, float x) { return bits::exp<Math>(x); },
      // The library is slow to say that it overflows.
      [](double x) { return std::exp(std::clamp(x, -100.0, 100.0)); });
  const bool log2_holds = sweep(
      "log2", detail::kLog2WorstError,
      []<class Math>(Math, float x) { return bits::log2<Math>(x); },
      [](double x) { return x < 0 ? NAN : std::log2(x); });
  return exp_holds && log2_holds ? 0 : 1;
}

}  // namespace
}  // namespace myelin

int main() { return myelin::run(); }
