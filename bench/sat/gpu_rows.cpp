#include "bench/gpu.hpp"

void myelin::bench::add_sat_rows() {}
