#pragma once

#include "apps/ranks/ranks.hpp"
#include "apps/similarity/chunked_search.hpp"

namespace myelin::apps {

/// search_in_chunks, with a share of the keys for each rank. It finishes the job, and only then
/// hands the batches to the first rank, so that there is no result unless every rank did its part.
std::size_t search_in_shards(const Ranks& ranks, const Context& context, formats::VectorFile& keys,
                             formats::VectorFile& queries, SearchOptions options,
                             const std::function<void(const Batch&)>& on_batch);

}  // namespace myelin::apps
