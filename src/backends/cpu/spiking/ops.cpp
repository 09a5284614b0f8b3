#include "backends/cpu/table.hpp"

void myelin::cpu::add_spiking(detail::OpTable&) {}
