#include "steps.hpp"

std::vector<myelin::fuzz::Step> myelin::fuzz::sat_steps() { return {}; }
