#include "verify/cases/families.hpp"

void myelin::verify::add_sat_cases(OpList&) {}
