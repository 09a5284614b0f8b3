/* Finds a query's two nearest keys, on the GPU if it works and else on the CPU. */
#include <myelin/myelin.h>
#include <stdio.h>
#include <stdlib.h>

static void check(myelin_status status) {
  if (status == MYELIN_OK) return;
  fprintf(stderr, "%s\n", myelin_last_message());
  exit(1);
}

struct Search {
  float query[2];
  int32_t indices[2];
  float scores[2];
};

int main(void) {
  const float keys[3 * 2] = {1, 0, 0, 1, 4, 3};
  struct Search host = {.query = {3, 4}};

  myelin_context* context = NULL;
  myelin_stream* stream = NULL;
  myelin_cosine_index* index = NULL;
  myelin_buffer* memory = NULL;
  check(myelin_context_create((myelin_context_options){0}, &context));
  check(myelin_stream_create(context, &stream));
  check(myelin_cosine_index_from_host(context, (myelin_f32_in){keys, 6}, 3, 2, &index));
  check(myelin_buffer_create(context, sizeof host, &memory));

  struct Search* device = myelin_buffer_data(memory);
  check(myelin_upload(stream, &host, device, sizeof host));
  check(myelin_cosine_top_k_indexed(stream, index, (myelin_f32_in){device->query, 2}, 1, 2,
                                    (myelin_i32_out){device->indices, 2},
                                    (myelin_f32_out){device->scores, 2}, (myelin_f32_out){0}));
  check(myelin_download(stream, device, &host, sizeof host));
  check(myelin_stream_synchronize(stream));
  for (int i = 0; i < 2; ++i) printf("key %d scores %.2f\n", host.indices[i], host.scores[i]);

  myelin_buffer_destroy(memory);
  myelin_cosine_index_destroy(index);
  myelin_stream_destroy(stream);
  myelin_context_destroy(context);
  return 0;
}
