// Runs the cases of every op through the C interface. It has no test framework, so that it can be
// built for another processor.
//
//   c_cases BACKEND COUNT         checks so many drawn cases of each op
//   c_cases write COUNT FOLDER    writes them as replay files, with this processor's oracles' bits
//   c_cases replay FOLDER         holds the oracles and the cpu backend to those files
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include <myelin/verify.hpp>

#include "through_c.hpp"

namespace {

using namespace myelin;
namespace fs = std::filesystem;

constexpr int kSkipped = 77;

int check_drawn(const Context& context, const verify::OpList& ops, std::size_t count) {
  int status = 0;
  for (const verify::Op& op : ops.ops()) {
    const std::size_t before = test::calls_through_c();
    const verify::Verdict verdict = verify::verify_op(context, op, 1, count);
    if (verdict.failure) {
      std::cout << verify::report(op, *verdict.failure) << '\n';
      status = 1;
    } else if (test::calls_through_c() - before < count) {
      std::cout << op.name << " has no call in <myelin/myelin.h>, or none in through_c.cpp\n";
      status = 1;
    }
  }
  std::cout << ops.ops().size() << " ops, " << test::calls_through_c() << " calls through C\n";
  return status;
}

void write_replays(const verify::OpList& ops, std::size_t count, const fs::path& folder) {
  fs::create_directories(folder);
  for (const verify::Op& op : ops.ops()) {
    for (std::size_t seed = 0; seed < count; ++seed) {
      verify::Choices choices(seed);
      const verify::Values arguments = op.complete(op.draw(choices));
      std::ofstream file(folder / (op.name + "-" + std::to_string(seed) + ".replay.json"));
      file.exceptions(std::ios::failbit | std::ios::badbit);
      file << verify::encode_replay({op.name, arguments, op.oracle(arguments)}) << std::flush;
    }
  }
}

int check_replays(const verify::OpList& ops, const fs::path& folder) {
  const Context context(Backend::Cpu);
  std::size_t files = 0;
  std::size_t failed = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    ++files;
    if (const auto fault = verify::check(context, ops, verify::parse_replay(text.str()))) {
      std::cout << entry.path().filename().string() << ": " << fault->message << '\n';
      ++failed;
    }
  }
  std::cout << files << " replay files, " << failed << " failed\n";
  return files != 0 && failed == 0 ? 0 : 1;
}

int run(const std::vector<std::string>& words) {
  const verify::OpList ops = verify::OpList::built_in();
  if (words.size() == 3 && words[0] == "write") {
    write_replays(ops, std::stoul(words[1]), words[2]);
    return 0;
  }
  if (words.size() == 2 && words[0] == "replay") return check_replays(ops, words[1]);
  const auto backend = words.size() == 2 ? backend_named(words[0]) : std::nullopt;
  if (!backend) throw std::invalid_argument("the usage is at the top of cases.cpp");
  std::optional<Context> context;
  try {
    context.emplace(*backend);
  } catch (const Error& error) {
    if (error.reason() == Reason::KernelSpecializationUnavailable) throw;
    std::cout << "SKIPPED: " << error.what() << '\n';
    return kSkipped;
  }
  return check_drawn(*context, ops, std::stoul(words[1]));
}

}  // namespace

int main(int count, char** words) try {
  return run({words + 1, words + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
