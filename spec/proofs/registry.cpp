#include "proofs/registry.hpp"

#include <algorithm>
#include <stdexcept>

#include "proofs/primitives/topics.hpp"
#include "proofs/sat/topics.hpp"
#include "proofs/spiking/topics.hpp"
#include "proofs/ternary/topics.hpp"

namespace myelin::proofs {
namespace {

Proofs all_proofs() {
  Proofs all;
  const auto add = [&](const char* family, Proofs topic) {
    for (Proof& proof : topic) all.emplace_back(std::move(proof)).family = family;
  };
  add("ternary", packing_proofs());
  add("ternary", file_format_proofs());
  add("ternary", fast_layout_proofs());
  add("ternary", limb_proofs());
  add("ternary", sum_proofs());
  add("spiking", spike_proofs());
  add("sat", walker_proofs());
  add("primitives", key_order_proofs());
  return all;
}

bool picks(const std::string& name, const Proof& proof) {
  return name == proof.name || name == proof.family || proof.name.starts_with(name + ".");
}

}  // namespace

Proofs select_proofs(std::span<const std::string> names) {
  Proofs proofs = all_proofs();
  if (names.empty()) return proofs;
  for (const std::string& name : names) {
    if (std::ranges::none_of(proofs, [&](const Proof& proof) { return picks(name, proof); })) {
      throw std::invalid_argument("no proof, topic or family is called '" + name + "'");
    }
  }
  std::erase_if(proofs, [&](const Proof& proof) {
    return std::ranges::none_of(names, [&](const std::string& name) { return picks(name, proof); });
  });
  return proofs;
}

}  // namespace myelin::proofs
