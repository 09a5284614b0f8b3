// All that cuda.so has and sim.so has not, but for the CUDA runtime itself.
#include "backends/cuda/device.hpp"

myelin::detail::Simulator* myelin::cuda::linked_simulator() { return nullptr; }
