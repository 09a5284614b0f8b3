#include "steps.hpp"

std::vector<myelin::fuzz::Step> myelin::fuzz::spiking_steps() { return {}; }
