#include "apps/similarity/sharded_search.hpp"

#include <string>

namespace myelin::apps {

std::size_t search_in_shards(const Ranks& ranks, const Context& context, formats::VectorFile& keys,
                             formats::VectorFile& queries, SearchOptions options,
                             const std::function<void(const Batch&)>& on_batch) {
  using std::to_string;
  ranks.require_same("the top " + to_string(options.k) + " of " + to_string(keys.rows()) +
                     " keys for " + to_string(queries.rows()) + " queries of " +
                     to_string(keys.dim()));
  const Share mine = ranks.share_of(keys.rows());
  options.first_key = mine.first;
  options.key_count = mine.count;

  std::vector<Batch> merged;
  const std::size_t chunk_keys =
      search_in_chunks(context, keys, queries, options, [&](const Batch& batch) {
        if (!ranks.is_first()) {
          ranks.send(0, batch.neighbours.indices);
          return ranks.send(0, batch.neighbours.scores);
        }
        merged.push_back(batch);
        Neighbours theirs = batch.neighbours;
        for (std::size_t rank = 1; rank < ranks.size(); ++rank) {
          ranks.receive(rank, theirs.indices);
          ranks.receive(rank, theirs.scores);
          merge_later_keys(theirs, merged.back());
        }
      });
  ranks.finish();
  for (const Batch& batch : merged) on_batch(batch);
  return chunk_keys;
}

}  // namespace myelin::apps
