#include <myelin/primitives.hpp>

#include "c/boundary.hpp"

using namespace myelin;
using namespace myelin::c;

namespace {

using Word = std::uint32_t;

std::size_t words_in(const myelin_items_in& x) { return x.records ? 2 : 1; }

detail::Items any_items(const myelin_items_in& x) {
  detail::Items items{{static_cast<const Word*>(x.data), x.size, words_in(x), nullptr},
                      choice(x.type, detail::NumberType::F32, "the type")};
  if (x.count != nullptr) items.count = View(x.count, 1);
  return items;
}

// What the C++ calls' constraints refuse at compile time.
detail::Items numbers(const myelin_items_in& x) {
  if (x.records) throw std::invalid_argument("it takes numbers, not records");
  return any_items(x);
}

detail::Items only_records(const myelin_items_in& x) {
  if (!x.records) throw std::invalid_argument("it takes records, not numbers");
  return any_items(x);
}

detail::Items integers(const myelin_items_in& x) {
  if (x.type == MYELIN_F32) throw std::invalid_argument("it takes integers, not floats");
  return numbers(x);
}

detail::Results like(const myelin_items_in& x, myelin_items_out out) {
  return {static_cast<Word*>(out.data), out.size, words_in(x), nullptr};
}

Word bits_of(myelin_number number) { return std::bit_cast<Word>(number); }

Predicate<Word> native(myelin_predicate predicate) {
  return {choice(predicate.comparison, Comparison::Within, "the comparison"),
          bits_of(predicate.operand), bits_of(predicate.upper)};
}

}  // namespace

myelin_status myelin_sort(myelin_stream* stream, myelin_items_in items, myelin_items_out sorted,
                          uint32_t key_bits) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::sort(on, any_items(items), like(items, sorted), key_bits);
  });
}

myelin_status myelin_predicate_mask(myelin_stream* stream, myelin_items_in x,
                                    myelin_predicate predicate, myelin_u32_out mask) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::mask(on, any_items(x), false, native(predicate), view(mask));
  });
}

myelin_status myelin_compact(myelin_stream* stream, myelin_items_in x, myelin_u32_in mask,
                             myelin_items_out kept, myelin_u32_out count) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::compact(on, any_items(x), view(mask), like(x, kept), view(count));
  });
}

myelin_status myelin_argmin_of_records(myelin_stream* stream, myelin_items_in records,
                                       myelin_items_out least) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::reduce(on, detail::Reduction::Argmin, only_records(records), like(records, least));
  });
}

myelin_status myelin_value_mask(myelin_stream* stream, myelin_items_in records,
                                myelin_predicate predicate, myelin_u32_out mask) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::mask(on, only_records(records), true, native(predicate), view(mask));
  });
}

myelin_status myelin_sort_pairs(myelin_stream* stream, myelin_items_in keys, myelin_u32_in values,
                                myelin_items_out sorted_keys, myelin_u32_out sorted_values,
                                uint32_t key_bits) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::sort_pairs(on, numbers(keys), view(values), like(keys, sorted_keys),
                       view(sorted_values), key_bits);
  });
}

myelin_status myelin_reduce_sum(myelin_stream* stream, myelin_items_in x, myelin_items_out sum) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::reduce(on, detail::Reduction::Sum, numbers(x), like(x, sum));
  });
}

myelin_status myelin_reduce_min(myelin_stream* stream, myelin_items_in x, myelin_items_out min) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::reduce(on, detail::Reduction::Min, numbers(x), like(x, min));
  });
}

myelin_status myelin_reduce_max(myelin_stream* stream, myelin_items_in x, myelin_items_out max) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::reduce(on, detail::Reduction::Max, numbers(x), like(x, max));
  });
}

myelin_status myelin_argmin_by_key(myelin_stream* stream, myelin_items_in keys,
                                   myelin_u32_in values, myelin_items_out key,
                                   myelin_u32_out value) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::argmin_of_pairs(on, numbers(keys), view(values), like(keys, key), view(value));
  });
}

myelin_status myelin_inclusive_scan(myelin_stream* stream, myelin_items_in x, myelin_items_out y) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { detail::scan(on, true, numbers(x), like(x, y)); });
}

myelin_status myelin_exclusive_scan(myelin_stream* stream, myelin_items_in x, myelin_items_out y) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { detail::scan(on, false, numbers(x), like(x, y)); });
}

myelin_status myelin_histogram(myelin_stream* stream, myelin_items_in x, size_t bins,
                               myelin_u32_out counts) {
  return on_stream(__func__, stream,
                   [&](Stream& on) { detail::histogram(on, integers(x), bins, view(counts)); });
}

myelin_status myelin_histogram_even(myelin_stream* stream, myelin_items_in x, size_t bins,
                                    myelin_number lower, myelin_number upper,
                                    myelin_u32_out counts) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::histogram_even(on, numbers(x), {bins, bits_of(lower), bits_of(upper)}, view(counts));
  });
}

myelin_status myelin_run_length_encode(myelin_stream* stream, myelin_items_in x,
                                       myelin_items_out values, myelin_u32_out lengths,
                                       myelin_u32_out count) {
  return on_stream(__func__, stream, [&](Stream& on) {
    detail::encode_runs(on, numbers(x), like(x, values), view(lengths), view(count));
  });
}

myelin_status myelin_primitives_workspace_bytes(size_t capacity, size_t* bytes) {
  return give(__func__, bytes, [&] { return primitives_workspace_bytes(capacity); });
}

myelin_status myelin_sort_workspace_bytes(size_t capacity, bool values, size_t* bytes) {
  return give(__func__, bytes, [&] { return sort_workspace_bytes(capacity, values); });
}
