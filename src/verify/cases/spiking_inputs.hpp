// The spiking family's inputs: drawn ones, and the everyday ones that budgets are measured on.
#pragma once

#include <myelin/verify/op_list.hpp>

namespace myelin::verify {

enum class NeuronOp { Population, Weighted, Recurrent, Adapting };
enum class SignalOp { Scale, Rate, Count };

/// Bytes that are 1 in `sixty_fourths` of 64 places.
Tensor random_spikes(const Shape& shape, std::uint64_t sixty_fourths, std::uint64_t seed);

Values draw_rates(Choices& choices);
Values draw_neurons(Choices& choices, NeuronOp kind);
Values draw_currents(Choices& choices);
Values draw_images(Choices& choices, bool pools);
Values draw_signal(Choices& choices, SignalOp kind);
Values draw_membranes(Choices& choices);
Values draw_learning(Choices& choices);

std::vector<Workload> rate_workloads();
std::vector<Workload> neuron_workloads(NeuronOp kind);
std::vector<Workload> current_workloads();
std::vector<Workload> image_workloads(bool pools);
std::vector<Workload> signal_workloads(SignalOp kind);
std::vector<Workload> membrane_workloads();
std::vector<Workload> learning_workloads();

}  // namespace myelin::verify
