// What each of the family's kernel files offers to the others.
#pragma once

#include "cu/routing/launch.hpp"

namespace myelin::cu {

/// Rows of one tile.
void launch_short_rows(const Launch& on, const ops::Softmax& op);
void launch_short_rows(const Launch& on, const ops::RouteRows& op);
/// Rows of up to bits::kMostResidentTiles.
void launch_resident_rows(const Launch& on, const ops::Softmax& op);
/// Rows of more than one tile. These use the workspace.
void launch_long_rows(const Launch& on, const ops::Softmax& op);
void launch_long_rows(const Launch& on, const ops::RouteRows& op);
/// The softmax of probabilities.
void launch_cleaning(const Launch& on, const ops::Softmax& op);

void list_short_row_kernels(KernelList& kernels);
void list_long_row_kernels(KernelList& kernels);
void list_elementwise_kernels(KernelList& kernels);
void list_reduction_kernels(KernelList& kernels);

}  // namespace myelin::cu
