#include "verify/cases/families.hpp"

void myelin::verify::add_spiking_cases(OpList&) {}
