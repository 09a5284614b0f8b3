#include "cli/check/build.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "backends/select.hpp"
#include "cli/command.hpp"
#include "formats/error.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

namespace fs = std::filesystem;
using detail::concat;
using Words = std::vector<std::string>;

std::string variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

Words split(const std::string& text, char separator) {
  std::istringstream stream(text);
  Words parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// Each nvcc that exists, best first: those of scripts/nvcc.sh, and the one that built myelin.
std::vector<fs::path> nvcc_candidates() {
  std::vector<fs::path> found;
  const auto add = [&](const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (error || fs::is_directory(real) || access(real.c_str(), X_OK) != 0) return;
    // A link may be one to a wrapper such as ccache, which goes by the name that it is called by.
    const fs::path program = real.filename() == "nvcc" ? real : fs::absolute(path);
    if (std::ranges::count(found, program) == 0) found.push_back(program);
  };
  const auto add_from_path = [&](const std::string& name) {
    for (const std::string& folder : split(variable("PATH"), ':')) add(fs::path(folder) / name);
  };
  if (const std::string named = variable("CUDACXX"); !named.empty()) {
    named.find('/') == std::string::npos ? add_from_path(named) : add(named);
    if (found.empty()) note("passing over CUDACXX, since there is no program " + named);
  }
  add(MYELIN_BUILD_NVCC);
  add_from_path("nvcc");
  add(variable("CUDA_HOME", "/usr/local/cuda") + "/bin/nvcc");
  const std::string caches = variable("XDG_CACHE_HOME", variable("HOME") + "/.cache");
  add(variable("MYELIN_CACHE_DIR", caches + "/myelin") + "/cuda-13/bin/nvcc");
  return found;
}

struct Compilation {
  bool succeeded;
  std::string messages;
};

Compilation run_compiler(Words words, const fs::path& log) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error == 0 && waitpid(child, &status, 0) != child) error = errno;
  if (error != 0) return {false, std::strerror(error)};
  std::ostringstream messages;
  messages << std::ifstream(log).rdbuf();
  return {status == 0, messages.str()};
}

std::string first_error(const std::string& messages) {
  const Words lines = split(messages, '\n');
  const auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("error") != std::string::npos || line.find("fatal") != std::string::npos;
  });
  if (found != lines.end()) return *found;
  return lines.empty() ? "it printed nothing" : lines.front();
}

/// nvcc hands its input's name to a shell. So it gets a file of ours that includes the user's.
void write_wrapper(const fs::path& path, const std::string& users_code, Backend backend) {
  std::ofstream file(path);
  if (backend == Backend::Sim) {
    file << "#if __CUDACC_VER_MAJOR__ != " MYELIN_CUDA_MAJOR "\n"
         << "#error this simulator stands in for the runtime of CUDA " MYELIN_CUDA_MAJOR "\n"
         << "#endif\n";
  }
  file << "#include <myelin/kernel.hpp>\n"
       << users_code << "\nextern \"C\" __attribute__((visibility(\"default\"))) const char* "
       << kCheckedEntry << R"((::myelin::kernel::Call& call) {
  cudaGetLastError();
  ::myelin_kernel(call);
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
)";
  if (!file.flush()) throw formats::FormatError(path.string(), "cannot write the file");
}

bool picks_architecture(const std::string& flag) {
  return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") ||
         flag.starts_with("-gencode") || flag.starts_with("--generate-code");
}

/// `folder` has links to myelin's files, whose own paths may hold what nvcc cannot pass on.
Words flags_for(const KernelTarget& target, const fs::path& folder, const Words& extra_flags) {
  Words flags = split(float_flags(), ' ');
  flags.insert(flags.end(),
               {"-std=c++20", "-O2", "-lineinfo", "--no-compress", "--expt-relaxed-constexpr",
                "-shared", "-Xcompiler=-fPIC,-ffp-contract=off", "-I", folder.string(),
                "-Xlinker=--no-undefined,-Bsymbolic,--exclude-libs,ALL"});
  const bool simulated = target.backend == Backend::Sim;
  if (simulated) {
    flags.insert(flags.end(), {"-cudart=none", "-cudadevrt=none", "--no-device-link", "-L",
                               folder.string(), "-lsimulator"});
  }
  if (std::ranges::none_of(extra_flags, picks_architecture)) {
    flags.push_back("--generate-code=arch=compute_80,code=" +
                    (simulated ? "compute_80" : concat("sm_", target.architecture)));
  }
  flags.insert(flags.end(), extra_flags.begin(), extra_flags.end());
  return flags;
}

void link_part(const fs::path& part, const fs::path& link) {
  if (!fs::exists(part)) {
    throw Error(Error::Kind::Unavailable, std::nullopt,
                concat("this install of myelin lacks ", part.filename().string()));
  }
  fs::create_directories(link.parent_path());
  fs::create_symlink(part, link);
}

}  // namespace

std::string float_flags() { return MYELIN_FLOAT_FLAGS; }

KernelLibrary::Folder::Folder() {
  std::string name = fs::absolute(fs::temp_directory_path() / "myelin-check-XXXXXX");
  if (mkdtemp(name.data()) == nullptr)
    throw formats::FormatError(name, concat("cannot make the folder: ", std::strerror(errno)));
  path = name;
}

KernelLibrary::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

KernelLibrary::KernelLibrary(const fs::path& source, const KernelTarget& target,
                             const Words& extra_flags) {
  const fs::path& folder = folder_.path;
  const fs::path libraries = detail::sim_runtime_path().parent_path();
  link_part(libraries.parent_path() / "include/myelin/kernel.hpp", folder / "myelin/kernel.hpp");
  if (target.backend == Backend::Sim)
    link_part(detail::sim_runtime_path(), folder / "libsimulator.so");

  const auto compile = [&](const fs::path& nvcc, const std::string& code, const Words& extra) {
    const fs::path wrapper = folder / "entry.cu";
    write_wrapper(wrapper, code, target.backend);
    Words words = flags_for(target, folder, extra);
    words.insert(words.begin(), {nvcc, wrapper, "-o", path()});
    return run_compiler(std::move(words), folder / "nvcc.log");
  };

  const std::string included = fs::absolute(source);
  if (included.find_first_of("\"\r\n") != std::string::npos)
    throw formats::FormatError(source.string(), "nvcc takes no path with a \" or a line break");
  for (const fs::path& nvcc : nvcc_candidates()) {
    const Compilation real = compile(nvcc, "#include \"" + included + '"', extra_flags);
    // Whether the fault is the user's or the compiler's shows on a file that has none.
    const Compilation trial =
        real.succeeded ? real : compile(nvcc, "void myelin_kernel(myelin::kernel::Call&) {}", {});
    if (!trial.succeeded) {
      note(concat("passing over ", nvcc.string(), ": ", first_error(trial.messages)));
      continue;
    }
    std::cerr << real.messages;
    if (real.succeeded) return;
    const bool lacks_entry = real.messages.find("`myelin_kernel'") != std::string::npos;
    throw formats::FormatError(
        source.string(), lacks_entry ? "it does not define myelin_kernel; --template shows how"
                                     : "nvcc could not build it");
  }
  throw Error(Error::Kind::Unavailable, std::nullopt,
              "there is no working nvcc; install CUDA " MYELIN_CUDA_MAJOR
              ", or name its nvcc in CUDACXX");
}

}  // namespace myelin::cli
