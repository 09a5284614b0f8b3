#include "bench/gpu.hpp"

void myelin::bench::add_spiking_rows() {}
