// What the CUDA backend sees of the routing family.
#pragma once

#include "cu/kernels.hpp"
#include "runtime/ops/routing.hpp"

namespace myelin::cu {

using RoutingOps = OpSet<ops::Softmax, ops::BiasLogits, ops::ReduceVectors, ops::RouteRows>;

void launch(const Launch& on, const ops::Softmax& op);
void launch(const Launch& on, const ops::BiasLogits& op);
void launch(const Launch& on, const ops::ReduceVectors& op);
void launch(const Launch& on, const ops::RouteRows& op);

bool needs_workspace(const ops::Softmax& op, int variant);
bool needs_workspace(const ops::ReduceVectors& op, int variant);
bool needs_workspace(const ops::RouteRows& op, int variant);

/// Takes the several launches of a large input wherever they work.
inline constexpr int kSplitVariant = 1;
inline int variants(OpSet<ops::Softmax> /*op*/) { return kSplitVariant; }
inline int variants(OpSet<ops::ReduceVectors> /*op*/) { return kSplitVariant; }
inline int variants(OpSet<ops::RouteRows> /*op*/) { return kSplitVariant; }

KernelList routing_kernels();

}  // namespace myelin::cu
