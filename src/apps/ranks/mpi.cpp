#include <mpi.h>

#include <algorithm>

#include "transport.hpp"

namespace {

/// MPI counts with an int.
constexpr std::size_t kPieceBytes = std::size_t{1} << 30;

MPI_Request exchange = MPI_REQUEST_NULL;

void begin_exchange(const void* mine, void* all, int bytes_each) {
  MPI_Iallgather(mine, bytes_each, MPI_BYTE, all, bytes_each, MPI_BYTE, MPI_COMM_WORLD, &exchange);
}

bool is_exchanged() {
  int done = 0;
  MPI_Test(&exchange, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

void send(int to, const void* data, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += kPieceBytes) {
    const auto piece = static_cast<int>(std::min(kPieceBytes, bytes - at));
    MPI_Send(static_cast<const char*>(data) + at, piece, MPI_BYTE, to, 0, MPI_COMM_WORLD);
  }
}

void receive(int from, void* data, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += kPieceBytes) {
    const auto piece = static_cast<int>(std::min(kPieceBytes, bytes - at));
    MPI_Recv(static_cast<char*>(data) + at, piece, MPI_BYTE, from, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  }
}

void finish() {
  // MPI_Finalize need not wait for the others.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

}  // namespace

const myelin::apps::Transport* myelin_join_job() {
  static myelin::apps::Transport transport{0,    1,       begin_exchange, is_exchanged,
                                           send, receive, finish};
  int granted = 0;
  // The cpu backend has threads, but they never call MPI.
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &transport.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &transport.size);
  return &transport;
}
