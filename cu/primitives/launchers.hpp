// What the primitives' kernel files share.
#pragma once

#include "cu/primitives/launch.hpp"

namespace myelin::cu {

/// Queues a kernel that sets so many words.
void fill_words(const Launch& on, std::uint32_t* words, std::size_t count, std::uint32_t value);

void list_item_reduction_kernels(KernelList& kernels);
void list_prefix_kernels(KernelList& kernels);
void list_histogram_kernels(KernelList& kernels);
void list_sort_kernels(KernelList& kernels);

}  // namespace myelin::cu
