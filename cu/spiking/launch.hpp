// What the CUDA backend sees of the spiking family.
#pragma once

#include "cu/kernels.hpp"
#include "runtime/ops/spiking.hpp"

namespace myelin::cu {

using SpikingOps = OpSet<ops::TransposeWeights, ops::PoissonEncode, ops::LifStep, ops::LayerStep,
                         ops::Conv2d, ops::Pool2d, ops::ScaleSignal, ops::SpikeRate,
                         ops::CountSpikes, ops::ResetMembrane, ops::Stdp>;

void launch(const Launch& on, const ops::TransposeWeights& op);
void launch(const Launch& on, const ops::PoissonEncode& op);
void launch(const Launch& on, const ops::LifStep& op);
void launch(const Launch& on, const ops::LayerStep& op);
void launch(const Launch& on, const ops::Conv2d& op);
void launch(const Launch& on, const ops::Pool2d& op);
void launch(const Launch& on, const ops::ScaleSignal& op);
void launch(const Launch& on, const ops::SpikeRate& op);
void launch(const Launch& on, const ops::CountSpikes& op);
void launch(const Launch& on, const ops::ResetMembrane& op);
void launch(const Launch& on, const ops::Stdp& op);

inline bool needs_workspace(const ops::LayerStep& op, int /*variant*/) { return op.is_recurrent(); }

/// Each gives a recurrent layer a launch a tick, and dense synapses with spikes one of two kernels.
inline constexpr int kStagedVariant = 1;
inline constexpr int kWarpVariant = 2;
inline int variants(OpSet<ops::LayerStep> /*op*/) { return kWarpVariant; }

void list_signal_kernels(KernelList& kernels);
void list_population_kernels(KernelList& kernels);
void list_layer_kernels(KernelList& kernels);
void list_window_kernels(KernelList& kernels);
void list_weight_kernels(KernelList& kernels);

inline KernelList spiking_kernels() {
  KernelList kernels;
  list_signal_kernels(kernels);
  list_population_kernels(kernels);
  list_layer_kernels(kernels);
  list_window_kernels(kernels);
  list_weight_kernels(kernels);
  return kernels;
}

}  // namespace myelin::cu
