#pragma once

#include <functional>
#include <vector>

#include "session.hpp"

namespace myelin::fuzz {

struct Step {
  const char* name;
  std::function<void(Session&)> take;
};

/// Each list is made anew for a sequence, so its steps may share objects, such as weights.
std::vector<Step> runtime_steps();
std::vector<Step> ternary_steps();
std::vector<Step> similarity_steps();
std::vector<Step> routing_steps();
std::vector<Step> spiking_steps();
std::vector<Step> sat_steps();
std::vector<Step> primitives_steps();
std::vector<Step> transformer_steps();

}  // namespace myelin::fuzz
