#include "apps/ranks/ranks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

#include <myelin/error.hpp>

namespace myelin::apps {
namespace {

int number_in(const char* variable, int fallback) {
  const char* const text = std::getenv(variable);
  if (text != nullptr) std::from_chars(text, text + std::strlen(text), fallback);
  return fallback;
}

}  // namespace

bool Ranks::are_several() {
  return number_in("OMPI_COMM_WORLD_SIZE", 1) > 1 && number_in("MYELIN_MPI", 1) != 0;
}

Ranks Ranks::join(const std::filesystem::path& module) {
  // Open MPI's own plugins look for its symbols in the whole process.
  void* const library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const entry = library != nullptr ? dlsym(library, "myelin_join_job") : nullptr;
  if (entry == nullptr) {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                std::string("sharing work under mpirun needs a build with Open MPI (") + dlerror() +
                    "); with MYELIN_MPI=0 each rank works alone");
  }
  return Ranks(reinterpret_cast<decltype(&myelin_join_job)>(entry)(),
               number_in("OMPI_COMM_WORLD_LOCAL_RANK", 0));
}

Share Ranks::share_of(std::size_t items) const {
  const std::size_t spare = items % size();
  return {items / size() * rank() + std::min(rank(), spare),
          items / size() + (rank() < spare ? 1 : 0)};
}

void Ranks::require_same(std::string_view work) const {
  const auto all = exchange(std::hash<std::string_view>()(work));
  if (std::ranges::count(all, all[0]) == std::ssize(all)) return;
  throw std::invalid_argument("the ranks were given different work, and rank " +
                              std::to_string(rank()) + " has " + std::string(work) +
                              "; with MYELIN_MPI=0 each works alone");
}

void Ranks::rest() { std::this_thread::sleep_for(std::chrono::microseconds(500)); }

}  // namespace myelin::apps
