// What the module mpi.so does for the program, which does not link MPI.
#pragma once

#include <cstddef>

namespace myelin::apps {

/// A failure ends the whole job, as MPI does by default.
struct Transport {
  int rank;
  int size;
  /// Starts to give `mine` to every rank, and to take theirs. One exchange runs at a time.
  void (*begin_exchange)(const void* mine, void* all, int bytes_each);
  bool (*is_exchanged)();
  void (*send)(int to, const void* data, std::size_t bytes);
  void (*receive)(int from, void* data, std::size_t bytes);
  void (*finish)();
};

}  // namespace myelin::apps

/// Joins the job. It is called once.
extern "C" const myelin::apps::Transport* myelin_join_job();
