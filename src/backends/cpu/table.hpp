#pragma once

#include "backends/cpu/thread_pool.hpp"
#include "runtime/device.hpp"

namespace myelin::cpu {

struct Job : detail::Call {
  ThreadPool& pool;
};

ThreadPool& pool_of(detail::Device& device);

template <class Op, void (*Function)(const Job&, const Op&)>
detail::OpEntry& add_op(detail::OpTable& table) {
  detail::OpEntry& entry = table[Op::kName];
  entry.run = [](detail::Device& device, const detail::Call& call, const void* op) {
    Function(Job{call, pool_of(device)}, *static_cast<const Op*>(op));
    return detail::Status{};
  };
  return entry;
}

void add_ternary_packing(detail::OpTable& table);
void add_ternary_products(detail::OpTable& table);
void add_similarity(detail::OpTable& table);
void add_routing(detail::OpTable& table);
void add_spiking(detail::OpTable& table);
void add_sat(detail::OpTable& table);
void add_primitives(detail::OpTable& table);
void add_transformer(detail::OpTable& table);

}  // namespace myelin::cpu
