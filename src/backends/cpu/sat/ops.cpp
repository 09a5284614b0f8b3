#include "backends/cpu/table.hpp"

void myelin::cpu::add_sat(detail::OpTable&) {}
