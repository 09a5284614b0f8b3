// CUB and Thrust as they come, on inputs of several tiles and a ragged end.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cstddef>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>
#include <vector>

#include "cases.cuh"
#include "device_array.cuh"

namespace {

using Values = std::vector<unsigned>;
using Array = DeviceArray<unsigned>;

constexpr int kSize = 30011;

/// Scattered values of `bits` bits.
Values scattered(int bits) {
  return table(kSize, [=](unsigned i) { return (i * i + i + 1) * 2654435761U >> (32 - bits); });
}

/// Calls a CUB algorithm twice: for the size of its scratch memory, and then to run it.
template <class Algorithm>
bool run(Algorithm algorithm) {
  std::size_t bytes = 0;
  if (!succeeded(algorithm(nullptr, bytes))) return false;
  const DeviceArray<char> scratch(bytes);
  return succeeded(algorithm(scratch.get(), bytes)) && succeeded(cudaDeviceSynchronize());
}

bool radix_sort() {
  Values values = scattered(32);
  const Array in(values);
  const Array out(kSize);
  std::ranges::sort(values);
  return run([&](void* scratch, std::size_t& bytes) {
           return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.get(), out.get(), kSize);
         }) &&
         out.starts_with(values);
}

bool scan() {
  Values values = scattered(32);
  const Array in(values);
  const Array out(kSize);
  std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
  return run([&](void* scratch, std::size_t& bytes) {
           return cub::DeviceScan::ExclusiveSum(scratch, bytes, in.get(), out.get(), kSize);
         }) &&
         out.starts_with(values);
}

struct IsSmall {
  __host__ __device__ bool operator()(unsigned value) const { return value < 100; }
};

bool select_if() {
  Values values = scattered(8);
  const Array in(values);
  const Array out(kSize);
  const DeviceArray<int> count(1);
  std::erase_if(values, [](unsigned value) { return !IsSmall()(value); });
  return run([&](void* scratch, std::size_t& bytes) {
           return cub::DeviceSelect::If(scratch, bytes, in.get(), out.get(), count.get(), kSize,
                                        IsSmall());
         }) &&
         count.starts_with({static_cast<int>(values.size())}) && out.starts_with(values);
}

bool reduce() {
  const Values values = scattered(32);
  const Array in(values);
  const Array out(1);
  return run([&](void* scratch, std::size_t& bytes) {
           return cub::DeviceReduce::Sum(scratch, bytes, in.get(), out.get(), kSize);
         }) &&
         out.starts_with({std::accumulate(values.begin(), values.end(), 0U)});
}

bool histogram() {
  const Values values = scattered(8);
  const Array in(values);
  const Array out(64);
  Values counts(64);
  for (const unsigned value : values) ++counts[value / 4];
  return run([&](void* scratch, std::size_t& bytes) {
           return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.get(), out.get(), 65, 0U,
                                                      256U, kSize);
         }) &&
         out.starts_with(counts);
}

bool run_length_encode() {
  const Values values = scattered(1);
  Values keys;
  Values lengths;
  for (const unsigned value : values) {
    if (keys.empty() || keys.back() != value) {
      keys.push_back(value);
      lengths.push_back(0);
    }
    ++lengths.back();
  }
  const Array in(values);
  const Array keys_out(kSize);
  const Array lengths_out(kSize);
  const DeviceArray<int> count(1);
  return run([&](void* scratch, std::size_t& bytes) {
           return cub::DeviceRunLengthEncode::Encode(scratch, bytes, in.get(), keys_out.get(),
                                                     lengths_out.get(), count.get(), kSize);
         }) &&
         count.starts_with({static_cast<int>(keys.size())}) && keys_out.starts_with(keys) &&
         lengths_out.starts_with(lengths);
}

struct Square {
  __host__ __device__ unsigned operator()(unsigned value) const { return value * value; }
};

bool thrust_sum_of_squares() {
  const Values values = scattered(32);
  thrust::device_vector<unsigned> squares(values.begin(), values.end());
  thrust::transform(squares.begin(), squares.end(), squares.begin(), Square());
  return thrust::reduce(squares.begin(), squares.end()) ==
         std::inner_product(values.begin(), values.end(), values.begin(), 0U);
}

bool thrust_sort_and_scan() {
  Values expected = scattered(32);
  thrust::device_vector<unsigned> values(expected.begin(), expected.end());
  thrust::sort(values.begin(), values.end());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  Values actual(expected.size());
  thrust::copy(values.begin(), values.end(), actual.begin());
  std::ranges::sort(expected);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  return actual == expected;
}

}  // namespace

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"radix_sort", radix_sort},
                   {"scan", scan},
                   {"select", select_if},
                   {"reduce", reduce},
                   {"histogram", histogram},
                   {"run_length_encode", run_length_encode},
                   {"thrust", thrust_sum_of_squares},
                   {"thrust_in_place", thrust_sort_and_scan}});
}
