#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <memory>

#include "cli/bench_facts.hpp"
#include "cli/bench_measure.hpp"
#include "cli/bench_paired.hpp"
#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

struct Request {
  std::string verb;
  std::string argument;
};

/// Its verb is empty at the end of the input.
Request next_request() {
  Request request;
  std::cin >> request.verb;
  std::getline(std::cin, request.argument);
  request.argument.erase(0, 1);
  return request;
}

[[noreturn]] void refuse(const Request& request) {
  throw std::invalid_argument("a worker cannot " + formats::in_quotes(request.verb) + " now");
}

class Worker {
 public:
  Worker(const Context& context, const verify::OpList& ops)
      : context_(context), jobs_(bench_jobs(ops.select({}), context)) {
    // What a kernel prints must not be taken for a reply.
    if (!replies_ || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
      throw std::runtime_error("cannot write to standard output");
  }

  void serve() {
    budget::Manifest offer = describe_build(context_);
    for (const BenchJob& job : jobs_) offer.rows.push_back({job.name(), job.op->name});
    reply(offer);
    std::optional<LoadedJob> loaded;
    for (Request request = next_request(); !request.verb.empty(); request = next_request()) {
      if (request.verb == "load") {
        const auto job = std::ranges::find(jobs_, request.argument, &BenchJob::name);
        if (job == jobs_.end())
          throw std::invalid_argument("there is no row " + formats::in_quotes(request.argument));
        offer.rows = {loaded.emplace(context_, *job).row()};
        reply(offer);
      } else if (request.verb == "place" && loaded) {
        serve_placed(*loaded, parse_count("place", request.argument));
      } else {
        refuse(request);
      }
    }
  }

 private:
  void reply(std::string line) {
    std::ranges::replace(line, '\n', ' ');
    std::fputs((line + '\n').c_str(), replies_.get());
    std::fflush(replies_.get());
  }
  void reply(const budget::Manifest& manifest) { reply("ok " + encode_manifest(manifest, {})); }

  void serve_placed(LoadedJob& job, std::size_t spacer_bytes) {
    // Or the allocator would hand out the same memory as last time.
    const Buffer<std::byte> spacer = context_.allocate<std::byte>(spacer_bytes);
    Request request{"place"};
    const auto wrong = job.with_timer([&](const LoadedJob::Timer& timer) {
      reply("ok");
      for (request = next_request(); request.verb == "time"; request = next_request()) {
        const double microseconds = timer(parse_count("time", request.argument, 1));
        reply(detail::concat("ok ", std::setprecision(9), microseconds));
      }
      return request.verb == "check";
    });
    if (request.verb.empty()) return;
    if (!wrong && request.verb != "check" && request.verb != "drop") refuse(request);
    reply(wrong ? "wrong " + *wrong : "ok");
  }

  Context context_;
  std::vector<BenchJob> jobs_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> replies_{fdopen(dup(STDOUT_FILENO), "w"),
                                                           std::fclose};
};

}  // namespace

int serve_as_worker(const Common& common, const verify::OpList& ops, const std::string& protocol) {
  if (protocol != kWorkerProtocol) {
    throw std::invalid_argument(detail::concat("this release speaks version ", kWorkerProtocol,
                                               " of the workers' protocol, not ",
                                               formats::in_quotes(protocol)));
  }
  Worker(common.open_context(), ops).serve();
  return Success;
}

}  // namespace myelin::cli
