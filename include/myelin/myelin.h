/* myelin's C interface, for C99 and for other languages' bindings. Link myelin::c.
 *
 * Each op is the call of the same name on a Stream in the C++ headers, which give its rules and
 * its sizes. It queues its work, and its arrays lie in the memory of the stream's device: on the
 * cpu backend, any memory. An array is on the host only where its comment says so.
 *
 * A function, a constant or the layout of a struct here never changes once it is released.
 * Later releases may add statuses and constants, and give a meaning to `reserved`, which must be 0.
 */
#ifndef MYELIN_MYELIN_H
#define MYELIN_MYELIN_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, bugprone-macro-parentheses): it is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef int32_t myelin_status;
enum {
  MYELIN_OK = 0,
  /* The arguments were refused before any work began, or a file cannot be read or written. */
  MYELIN_INVALID_INPUT = 1,
  /* The backend, or this op on it, cannot be had. */
  MYELIN_UNAVAILABLE = 2,
  /* The context still works. */
  MYELIN_OUT_OF_MEMORY = 3,
  MYELIN_LAUNCH_FAILED = 4,
  MYELIN_DRIVER_FAILED = 5,
  MYELIN_OTHER_FAILURE = 6
};

/* The message of this thread's last failure, and its reason code, such as "device_unavailable".
 * Each is "" if there is none, and holds until the thread's next failure. */
const char* myelin_last_message(void);
const char* myelin_last_reason(void);

const char* myelin_version(void);

/* ---- Arrays ---- */

/* `size` counts elements. {NULL, 0} leaves out an array that is optional. */
#define MYELIN_ARRAYS(name, type) \
  typedef struct {                \
    const type* data;             \
    size_t size;                  \
  } myelin_##name##_in;           \
  typedef struct {                \
    type* data;                   \
    size_t size;                  \
  } myelin_##name##_out
MYELIN_ARRAYS(f32, float);
MYELIN_ARRAYS(i8, int8_t);
MYELIN_ARRAYS(u8, uint8_t);
MYELIN_ARRAYS(u16, uint16_t);
MYELIN_ARRAYS(i32, int32_t);
MYELIN_ARRAYS(u32, uint32_t);
MYELIN_ARRAYS(u64, uint64_t);
#undef MYELIN_ARRAYS

/* ---- Contexts, streams and memory ----
 *
 * A function that makes a handle sets it to NULL if it fails. Handles may be destroyed in any
 * order, once the work that uses them is done, and destroying NULL does nothing. */

typedef struct myelin_context myelin_context;
typedef struct myelin_stream myelin_stream;
typedef struct myelin_buffer myelin_buffer;

typedef int32_t myelin_backend;
enum {
  MYELIN_BACKEND_ANY = 0,
  MYELIN_BACKEND_CPU = 1,
  MYELIN_BACKEND_CUDA = 2,
  MYELIN_BACKEND_SIM = 3,
  MYELIN_BACKEND_WEBGPU = 4
};

/* All zeros means the first CUDA device if it works, and else every core. */
typedef struct {
  myelin_backend backend;
  int32_t device;
  size_t cpu_threads;
  bool require_gpu;
  /* Floats may lie anywhere within their spec's bound, so any GPU will do. */
  bool within_bounds;
  uint64_t reserved[4];
} myelin_context_options;

/* The texts live as long as the context's handle. */
typedef struct {
  myelin_backend backend;
  const char* device_name;
  /* The code of the reason why CUDA is not in use after all, or "". */
  const char* fallback_reason;
} myelin_context_facts;

myelin_status myelin_context_create(myelin_context_options options, myelin_context** context);
myelin_status myelin_context_describe(const myelin_context* context, myelin_context_facts* facts);
void myelin_context_destroy(myelin_context* context);

/* One thread at a time may use a stream. */
myelin_status myelin_stream_create(const myelin_context* context, myelin_stream** stream);
/* Queues work on the caller's cudaStream_t or WGPUCommandEncoder. On the CPU it is NULL. */
myelin_status myelin_stream_wrap(const myelin_context* context, void* native,
                                 myelin_stream** stream);
myelin_status myelin_stream_native(const myelin_stream* stream, void** native);
myelin_status myelin_stream_synchronize(myelin_stream* stream);
myelin_status myelin_stream_reserve_workspace(myelin_stream* stream, size_t bytes);
myelin_status myelin_stream_use_workspace(myelin_stream* stream, void* memory, size_t bytes);
/* Waits for its work, unless it wraps the caller's own. */
void myelin_stream_destroy(myelin_stream* stream);

/* Uninitialised device memory, for callers who have none of their own. */
myelin_status myelin_buffer_create(const myelin_context* context, size_t bytes,
                                   myelin_buffer** buffer);
/* Its address on the device, or NULL for NULL. */
void* myelin_buffer_data(myelin_buffer* buffer);
void myelin_buffer_destroy(myelin_buffer* buffer);

/* Copies queue like any other work: leave the host's memory alone until the stream is done. */
myelin_status myelin_upload(myelin_stream* stream, const void* host, void* device, size_t bytes);
myelin_status myelin_download(myelin_stream* stream, const void* device, void* host, size_t bytes);

/* ---- Ternary: <myelin/ternary.hpp> ---- */

typedef struct myelin_ternary_weights myelin_ternary_weights;

typedef struct {
  size_t rows, columns, group_size;
} myelin_ternary_shape;

typedef int32_t myelin_ternary_mode;
enum { MYELIN_TERNARY_LIMBS = 0, MYELIN_TERNARY_CHAIN = 1, MYELIN_TERNARY_CHAIN_SKIP_ZEROS = 2 };

myelin_status myelin_pack_binary(myelin_stream* stream, myelin_u8_in values, myelin_u32_out words);
myelin_status myelin_unpack_binary(myelin_stream* stream, myelin_u32_in words, size_t count,
                                   myelin_u8_out values);
myelin_status myelin_pack_ternary(myelin_stream* stream, myelin_i8_in values, size_t rows,
                                  size_t columns, myelin_u32_out words);
myelin_status myelin_unpack_ternary(myelin_stream* stream, myelin_u32_in words, size_t rows,
                                    size_t columns, myelin_i8_out values);
myelin_status myelin_ternary_quantize(myelin_stream* stream, myelin_f32_in weights,
                                      myelin_ternary_shape shape, myelin_u32_out words,
                                      myelin_f32_out scales);

/* From arrays on the host. Ready on return. */
myelin_status myelin_ternary_weights_from_host(const myelin_context* context,
                                               myelin_ternary_shape shape, myelin_u32_in words,
                                               myelin_f32_in scales,
                                               myelin_ternary_weights** weights);
myelin_status myelin_ternary_weights_from_device(myelin_stream* stream, myelin_ternary_shape shape,
                                                 myelin_u32_in words, myelin_f32_in scales,
                                                 myelin_ternary_weights** weights);
void myelin_ternary_weights_destroy(myelin_ternary_weights* weights);

myelin_status myelin_ternary_gemv(myelin_stream* stream, const myelin_ternary_weights* weights,
                                  myelin_f32_in x, myelin_f32_out y, myelin_ternary_mode mode);
myelin_status myelin_ternary_gemm(myelin_stream* stream, const myelin_ternary_weights* weights,
                                  myelin_f32_in x, size_t batch, myelin_f32_out y,
                                  myelin_ternary_mode mode);
myelin_status myelin_ternary_gemv_i8(myelin_stream* stream, const myelin_ternary_weights* weights,
                                     myelin_i8_in x, myelin_f32_in x_scales, myelin_f32_out y,
                                     myelin_ternary_mode mode);
myelin_status myelin_ternary_gemm_i8(myelin_stream* stream, const myelin_ternary_weights* weights,
                                     myelin_i8_in x, myelin_f32_in x_scales, size_t batch,
                                     myelin_f32_out y, myelin_ternary_mode mode);
myelin_status myelin_ternary_workspace_bytes(myelin_ternary_shape shape, size_t batch,
                                             size_t* bytes);

/* ---- Similarity: <myelin/similarity.hpp> ---- */

typedef struct myelin_cosine_index myelin_cosine_index;

typedef struct {
  size_t queries, keys, dim;
} myelin_cosine_shape;

myelin_status myelin_cosine_batched(myelin_stream* stream, myelin_f32_in queries,
                                    myelin_f32_in keys, myelin_cosine_shape shape,
                                    myelin_f32_out scores);
myelin_status myelin_cosine_top_k(myelin_stream* stream, myelin_f32_in queries, myelin_f32_in keys,
                                  myelin_cosine_shape shape, int64_t k, myelin_i32_out indices,
                                  myelin_f32_out scores, myelin_f32_out all_scores);

/* Copies the keys from the host. Ready on return. */
myelin_status myelin_cosine_index_from_host(const myelin_context* context, myelin_f32_in keys,
                                            size_t count, size_t dim, myelin_cosine_index** index);
/* Borrows the keys, which must stay as they are while it is used. */
myelin_status myelin_cosine_index_from_device(myelin_stream* stream, myelin_f32_in keys,
                                              size_t count, size_t dim,
                                              myelin_cosine_index** index);
myelin_status myelin_cosine_index_save(const myelin_context* context,
                                       const myelin_cosine_index* index, const char* file);
myelin_status myelin_cosine_index_load(const myelin_context* context, const char* file,
                                       myelin_cosine_index** index);
myelin_status myelin_cosine_index_size(const myelin_cosine_index* index, size_t* count,
                                       size_t* dim);
void myelin_cosine_index_destroy(myelin_cosine_index* index);

myelin_status myelin_cosine_top_k_indexed(myelin_stream* stream, const myelin_cosine_index* index,
                                          myelin_f32_in queries, size_t query_count, int64_t k,
                                          myelin_i32_out indices, myelin_f32_out scores,
                                          myelin_f32_out all_scores);
myelin_status myelin_cosine_bounds(myelin_stream* stream, const myelin_cosine_index* index,
                                   myelin_f32_in queries, size_t query_count,
                                   myelin_f32_out bounds);
myelin_status myelin_cosine_workspace_bytes(myelin_cosine_shape shape, int64_t k, size_t* bytes);

/* ---- Routing: <myelin/routing.hpp> ---- */

typedef int32_t myelin_score_kind;
enum { MYELIN_PROBABILITIES = 0, MYELIN_LOGITS = 1 };

typedef struct {
  size_t rows, columns;
  myelin_score_kind kind;
} myelin_score_shape;

typedef struct {
  myelin_i32_out indices;
  myelin_f32_out probabilities, entropies, entropy_sum, entropy_max;
  myelin_u32_out winner_index;
  myelin_f32_out winner_score;
} myelin_routing_outputs;

myelin_status myelin_softmax(myelin_stream* stream, myelin_f32_in x, myelin_score_shape shape,
                             myelin_f32_out y);
myelin_status myelin_routing_top_k(myelin_stream* stream, myelin_f32_in scores,
                                   myelin_score_shape shape, size_t k, myelin_i32_out indices,
                                   myelin_f32_out probabilities);
myelin_status myelin_routing_entropy(myelin_stream* stream, myelin_f32_in scores,
                                     myelin_score_shape shape, myelin_f32_out sum,
                                     myelin_f32_out max, myelin_f32_out entropies);
myelin_status myelin_adjusted_argmax(myelin_stream* stream, myelin_f32_in state,
                                     myelin_f32_in adaptation, float scale, myelin_u32_out index,
                                     myelin_f32_out score);
myelin_status myelin_fused_routing(myelin_stream* stream, myelin_f32_in scores, myelin_f32_in bias,
                                   float bias_scale, myelin_score_shape shape, size_t k,
                                   myelin_f32_in state, myelin_f32_in adaptation, float scale,
                                   myelin_routing_outputs outputs);
myelin_status myelin_neuro_bias_logits(myelin_stream* stream, myelin_f32_in logits,
                                       myelin_f32_in bias, float scale, myelin_f32_out biased);
myelin_status myelin_membrane_dvdt(myelin_stream* stream, myelin_f32_in previous, myelin_f32_in now,
                                   float dt, myelin_f32_out sum, myelin_f32_out max);
myelin_status myelin_routing_workspace_bytes(myelin_score_shape shape, size_t* bytes);

/* ---- Spiking: <myelin/spiking.hpp> ---- */

typedef struct myelin_synapses myelin_synapses;

typedef struct {
  size_t neurons, batch, ticks;
} myelin_run_shape;

/* Give one of the three. */
typedef struct {
  myelin_u32_in spikes, counts;
  myelin_f32_in values;
} myelin_signal;

/* `all` counts where `each` is {NULL, 0}. */
typedef struct {
  float all;
  myelin_f32_in each;
} myelin_per_neuron;

typedef int32_t myelin_reset_rule;
enum { MYELIN_RESET_TO_VALUE = 0, MYELIN_RESET_SUBTRACT = 1, MYELIN_RESET_SNNTORCH = 2 };

typedef struct {
  myelin_per_neuron decay, threshold, reset, gain, bias;
  myelin_reset_rule reset_rule;
  uint32_t refractory_ticks;
  float floor;
  bool strict, multi_spike;
} myelin_lif;

typedef struct {
  float decay, gain, threshold, reset_share;
  float adaptation_decay, adaptation_current, adaptation_threshold;
  uint32_t refractory_ticks;
} myelin_gif;

typedef struct {
  myelin_f32_out membrane;
  myelin_u32_out refractory;
  myelin_f32_out adaptation;
  myelin_u32_out spikes;
} myelin_neuron_state;

typedef struct {
  myelin_u32_out spikes, counts;
  myelin_f32_out membranes;
} myelin_recording;

typedef struct {
  uint64_t seed;
  uint32_t first_tick, first_sample;
} myelin_poisson_stream;

typedef struct {
  float potentiation, depression, pre_tau, post_tau, min_weight, max_weight;
} myelin_stdp_rule;

typedef struct {
  myelin_u32_in spikes;
  myelin_f32_out traces;
} myelin_stdp_side;

typedef struct {
  size_t size, taps, stride, pad_before, pad_after, dilation;
} myelin_window_axis;

typedef struct {
  size_t channels;
  myelin_window_axis y, x;
} myelin_image_windows;

typedef struct {
  myelin_image_windows windows;
  size_t filters, groups;
} myelin_convolution;

typedef int32_t myelin_pooling;
enum { MYELIN_POOL_SUM = 0, MYELIN_POOL_AVERAGE = 1 };

myelin_lif myelin_default_lif(void);
myelin_gif myelin_default_gif(void);
myelin_stdp_rule myelin_default_stdp_rule(void);

/* Copies a matrix on the host: dense, or CSR where there are `row_starts`. Ready on return. */
myelin_status myelin_synapses_from_host(const myelin_context* context, myelin_f32_in weights,
                                        size_t neurons, size_t inputs, myelin_u64_in row_starts,
                                        myelin_u32_in columns, myelin_synapses** synapses);
myelin_status myelin_synapses_from_device(myelin_stream* stream, myelin_f32_in weights,
                                          size_t neurons, size_t inputs,
                                          myelin_synapses** synapses);
myelin_status myelin_synapses_copy_weights(myelin_stream* stream, const myelin_synapses* synapses,
                                           myelin_f32_out weights);
void myelin_synapses_destroy(myelin_synapses* synapses);

myelin_status myelin_poisson_encode(myelin_stream* stream, myelin_f32_in rates,
                                    myelin_run_shape shape, myelin_poisson_stream random,
                                    myelin_u32_out spikes);
myelin_status myelin_lif_step(myelin_stream* stream, myelin_lif lif, myelin_f32_in currents,
                              myelin_run_shape shape, myelin_neuron_state state,
                              myelin_recording recording);
myelin_status myelin_lif_step_weighted(myelin_stream* stream, myelin_lif lif,
                                       const myelin_synapses* synapses, myelin_signal input,
                                       myelin_run_shape shape, myelin_neuron_state state,
                                       myelin_recording recording);
myelin_status myelin_lif_step_recurrent(myelin_stream* stream, myelin_lif lif,
                                        const myelin_synapses* synapses, myelin_f32_in currents,
                                        myelin_run_shape shape, myelin_neuron_state state,
                                        myelin_recording recording);
myelin_status myelin_gif_step(myelin_stream* stream, myelin_gif gif,
                              const myelin_synapses* synapses, myelin_signal input,
                              myelin_f32_in currents, myelin_run_shape shape,
                              myelin_neuron_state state, myelin_recording recording);
myelin_status myelin_synaptic_current(myelin_stream* stream, const myelin_synapses* synapses,
                                      myelin_signal input, size_t rows, myelin_f32_in bias,
                                      myelin_f32_out currents);
myelin_status myelin_spike_conv2d(myelin_stream* stream, myelin_convolution convolution,
                                  myelin_f32_in weights, myelin_signal input, size_t rows,
                                  myelin_f32_in bias, myelin_f32_out currents);
myelin_status myelin_spike_pool2d(myelin_stream* stream, myelin_image_windows windows,
                                  myelin_pooling pooling, myelin_signal input, size_t rows,
                                  myelin_f32_out pooled);
myelin_status myelin_scale_signal(myelin_stream* stream, myelin_per_neuron scale,
                                  myelin_signal input, myelin_run_shape shape, myelin_f32_in addend,
                                  myelin_f32_out scaled);
myelin_status myelin_spike_rate(myelin_stream* stream, float alpha, myelin_signal input,
                                myelin_run_shape shape, myelin_f32_out rates);
myelin_status myelin_count_spikes(myelin_stream* stream, myelin_signal input,
                                  myelin_run_shape shape, myelin_u64_out totals);
myelin_status myelin_reset_membrane(myelin_stream* stream, myelin_f32_out membrane, float value);
myelin_status myelin_stdp(myelin_stream* stream, myelin_stdp_rule rule, float dt,
                          myelin_synapses* synapses, myelin_stdp_side pre, myelin_stdp_side post);
myelin_status myelin_spiking_workspace_bytes(myelin_run_shape shape, size_t* bytes);

/* ---- SAT: <myelin/sat.hpp> ---- */

typedef struct myelin_sat_formula myelin_sat_formula;

/* Literals on the host, as DIMACS writes them, with a 0 after each clause. */
typedef struct {
  size_t variables;
  myelin_i32_in literals;
} myelin_cnf;

typedef int32_t myelin_sat_rule;
enum { MYELIN_PROBSAT = 0, MYELIN_WALKSAT = 1 };

typedef struct {
  size_t count;
  uint64_t seed;
  size_t first;
} myelin_sat_walkers;

typedef struct {
  uint64_t first;
  uint32_t count;
  myelin_sat_rule rule;
} myelin_sat_flips;

typedef struct {
  myelin_u32_out assignments;
  myelin_i32_out scores, lowest_scores;
  myelin_u32_out lowest_flips;
} myelin_sat_walk;

typedef struct {
  uint64_t flips;
  size_t fewest_false_clauses;
  double seconds;
} myelin_sat_progress;

typedef struct {
  uint64_t seed;
  size_t walkers, first_walker;
  myelin_sat_rule rule;
  uint64_t max_flips, restart_flips;
  double max_seconds;
  /* May be NULL. It is called on the calling thread, and returns false to stop. */
  bool (*progress)(void* user, const myelin_sat_progress* progress);
  void* user;
  uint64_t reserved[4];
} myelin_sat_options;

typedef int32_t myelin_sat_end;
enum {
  MYELIN_SAT_SOLVED = 0,
  MYELIN_SAT_FLIP_LIMIT = 1,
  MYELIN_SAT_TIME_LIMIT = 2,
  MYELIN_SAT_STOPPED = 3,
  MYELIN_SAT_EMPTY_CLAUSE = 4
};

typedef struct {
  myelin_sat_end end;
  size_t false_clauses, walker;
  uint64_t walker_flips, walker_restarts;
  myelin_sat_progress progress;
} myelin_sat_result;

myelin_sat_options myelin_default_sat_options(void);
/* `values`, on the host, gets the best assignment: 0 or 1 for each variable. */
myelin_status myelin_sat_solve(const myelin_context* context, myelin_cnf cnf,
                               myelin_sat_options options, myelin_u8_out values,
                               myelin_sat_result* result);

myelin_status myelin_sat_formula_from_host(const myelin_context* context, myelin_cnf cnf,
                                           myelin_sat_formula** formula);
void myelin_sat_formula_destroy(myelin_sat_formula* formula);

myelin_status myelin_sat_initialize(myelin_stream* stream, size_t variables,
                                    myelin_sat_walkers walkers, uint32_t attempt,
                                    myelin_u32_out assignments);
myelin_status myelin_sat_step(myelin_stream* stream, const myelin_sat_formula* formula,
                              myelin_sat_walkers walkers, myelin_sat_flips flips,
                              myelin_u32_in from, myelin_sat_walk to);
myelin_status myelin_sat_scores(myelin_stream* stream, const myelin_sat_formula* formula,
                                myelin_u32_in assignments, size_t walkers, myelin_i32_out scores,
                                myelin_u8_out flags);
myelin_status myelin_sat_check(myelin_stream* stream, myelin_i32_in scores, myelin_u8_out solved);
myelin_status myelin_sat_best(myelin_stream* stream, myelin_i32_in scores, myelin_i32_out score,
                              myelin_i32_out walker);
myelin_status myelin_sat_extract(myelin_stream* stream, myelin_u32_in assignments, size_t variables,
                                 size_t walkers, myelin_i32_in walker, myelin_u8_out values);
myelin_status myelin_sat_workspace_bytes(const myelin_sat_formula* formula, size_t walkers,
                                         size_t* bytes);

/* ---- Primitives: <myelin/primitives.hpp> ---- */

typedef int32_t myelin_number_type;
enum { MYELIN_U32 = 0, MYELIN_I32 = 1, MYELIN_F32 = 2 };

/* Set the member of the items' type. */
typedef union {
  uint32_t u32;
  int32_t i32;
  float f32;
} myelin_number;

typedef struct {
  const void* data;
  size_t size;
  myelin_number_type type;
  /* Each item is such a number and then a uint32_t, aligned to 8 bytes. */
  bool records;
  /* NULL, or a count on the device, to use only the first items. */
  const uint32_t* count;
} myelin_items_in;

/* Items like the call's first input. */
typedef struct {
  void* data;
  size_t size;
} myelin_items_out;

typedef int32_t myelin_comparison;
enum {
  MYELIN_EQUAL = 0,
  MYELIN_NOT_EQUAL = 1,
  MYELIN_LESS = 2,
  MYELIN_LESS_EQUAL = 3,
  MYELIN_GREATER = 4,
  MYELIN_GREATER_EQUAL = 5,
  MYELIN_WITHIN = 6
};

typedef struct {
  myelin_comparison comparison;
  myelin_number operand, upper;
} myelin_predicate;

/* These take numbers or records. `key_bits` is 32 for whole keys. */
myelin_status myelin_sort(myelin_stream* stream, myelin_items_in items, myelin_items_out sorted,
                          uint32_t key_bits);
myelin_status myelin_predicate_mask(myelin_stream* stream, myelin_items_in x,
                                    myelin_predicate predicate, myelin_u32_out mask);
myelin_status myelin_compact(myelin_stream* stream, myelin_items_in x, myelin_u32_in mask,
                             myelin_items_out kept, myelin_u32_out count);

/* These take records. */
myelin_status myelin_argmin_of_records(myelin_stream* stream, myelin_items_in records,
                                       myelin_items_out least);
myelin_status myelin_value_mask(myelin_stream* stream, myelin_items_in records,
                                myelin_predicate predicate, myelin_u32_out mask);

/* These take numbers. */
myelin_status myelin_sort_pairs(myelin_stream* stream, myelin_items_in keys, myelin_u32_in values,
                                myelin_items_out sorted_keys, myelin_u32_out sorted_values,
                                uint32_t key_bits);
myelin_status myelin_reduce_sum(myelin_stream* stream, myelin_items_in x, myelin_items_out sum);
myelin_status myelin_reduce_min(myelin_stream* stream, myelin_items_in x, myelin_items_out min);
myelin_status myelin_reduce_max(myelin_stream* stream, myelin_items_in x, myelin_items_out max);
myelin_status myelin_argmin_by_key(myelin_stream* stream, myelin_items_in keys,
                                   myelin_u32_in values, myelin_items_out key,
                                   myelin_u32_out value);
myelin_status myelin_inclusive_scan(myelin_stream* stream, myelin_items_in x, myelin_items_out y);
myelin_status myelin_exclusive_scan(myelin_stream* stream, myelin_items_in x, myelin_items_out y);
myelin_status myelin_histogram(myelin_stream* stream, myelin_items_in x, size_t bins,
                               myelin_u32_out counts);
myelin_status myelin_histogram_even(myelin_stream* stream, myelin_items_in x, size_t bins,
                                    myelin_number lower, myelin_number upper,
                                    myelin_u32_out counts);
myelin_status myelin_run_length_encode(myelin_stream* stream, myelin_items_in x,
                                       myelin_items_out values, myelin_u32_out lengths,
                                       myelin_u32_out count);

myelin_status myelin_primitives_workspace_bytes(size_t capacity, size_t* bytes);
myelin_status myelin_sort_workspace_bytes(size_t capacity, bool values, size_t* bytes);

/* ---- Transformer: <myelin/transformer.hpp> ---- */

typedef int32_t myelin_matmul_layout;
enum { MYELIN_K_BY_N = 0, MYELIN_N_BY_K = 1 };

typedef struct {
  size_t m, k, n;
  myelin_matmul_layout layout;
} myelin_matmul_shape;

typedef int32_t myelin_rope_pairing;
enum { MYELIN_ROPE_HALVES = 0, MYELIN_ROPE_INTERLEAVED = 1 };

typedef struct {
  size_t tokens, heads, head_size;
  myelin_rope_pairing pairing;
} myelin_rope_shape;

typedef struct {
  size_t sequences, capacity, kv_heads, head_size;
} myelin_kv_shape;

typedef struct {
  myelin_kv_shape cache;
  size_t tokens, heads;
} myelin_attention_shape;

myelin_status myelin_matmul(myelin_stream* stream, myelin_f32_in a, myelin_f32_in b,
                            myelin_matmul_shape shape, myelin_f32_out c);
myelin_status myelin_rms_norm(myelin_stream* stream, myelin_f32_in x, myelin_f32_in weights,
                              size_t rows, size_t columns, float epsilon, myelin_f32_out y);
/* Fills an array on the host, with one frequency for each pair. */
myelin_status myelin_rope_frequencies(float theta, myelin_u64_out frequencies);
myelin_status myelin_rope(myelin_stream* stream, myelin_f32_in x, myelin_u32_in positions,
                          myelin_u64_in frequencies, myelin_rope_shape shape, myelin_f32_out y);
myelin_status myelin_silu(myelin_stream* stream, myelin_f32_in x, myelin_f32_out y);
myelin_status myelin_add(myelin_stream* stream, myelin_f32_in a, myelin_f32_in b, myelin_f32_out y);
myelin_status myelin_mul(myelin_stream* stream, myelin_f32_in a, myelin_f32_in b, myelin_f32_out y);
myelin_status myelin_kv_cache_write(myelin_stream* stream, myelin_f32_in k, myelin_f32_in v,
                                    myelin_u32_in lengths, myelin_kv_shape shape, size_t tokens,
                                    myelin_u16_out k_cache, myelin_u16_out v_cache);
myelin_status myelin_kv_cache_read(myelin_stream* stream, myelin_u16_in k_cache,
                                   myelin_u16_in v_cache, myelin_u32_in lengths,
                                   myelin_kv_shape shape, size_t tokens, myelin_f32_out k,
                                   myelin_f32_out v);
myelin_status myelin_attention(myelin_stream* stream, myelin_f32_in q, myelin_u16_in k_cache,
                               myelin_u16_in v_cache, myelin_u32_in lengths,
                               myelin_attention_shape shape, myelin_f32_out y);
myelin_status myelin_transformer_workspace_bytes(myelin_attention_shape shape, size_t* bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, bugprone-macro-parentheses) */

#endif
