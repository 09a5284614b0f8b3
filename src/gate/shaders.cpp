// What the gate does for the webgpu backend, beyond its tests.
#include "gate/steps.hpp"
#include "gate/text.hpp"

namespace myelin::gate {

bool touches_webgpu(const Session& session) {
  return std::ranges::any_of(session.changed, [](const std::string& path) {
    return !is_documentation(path) &&
           (path.starts_with(kShaderFolder) || path.find("webgpu") != std::string::npos);
  });
}

bool wants_webgpu(const Session& session) {
  if (session.options.webgpu || touches_webgpu(session)) return true;
  const auto is_for_cuda = [](const std::string& path) {
    return is_documentation(path) || path.starts_with("cu/") || path.starts_with(kBaselineFolder);
  };
  return fs::exists(session.build.folder() / "lib/myelin/webgpu.so") &&
         (session.options.every_op || !std::ranges::all_of(session.changed, is_for_cuda));
}

void run_shader_mutants(Session& session) {
  Words words{"mutate", "--backend",
              "webgpu", "--json",
              "--jobs", std::to_string(session.options.jobs),
              "--seed", std::to_string(session.options.seed)};
  bool has_lines = false;
  for (const std::string& path : session.changed) {
    if (!path.starts_with(kShaderFolder) || !path.ends_with(".wgsl") ||
        !fs::exists(session.checkout.root() / path))
      continue;
    for (const std::size_t line : session.checkout.changed_lines(path)) {
      words.insert(words.end(), {"--file", path + ":" + std::to_string(line)});
      has_lines = true;
    }
  }
  const bool takes_any = session.changed.contains(kShaderWaiversFile) ||
                         (session.options.every_op && wants_webgpu(session));
  if (!has_lines && !takes_any) return;
  // Each needs its kernels compiled anew.
  words.insert(words.end(),
               {"--sample", std::to_string(std::max<std::size_t>(session.options.mutants / 2, 1))});
  session.run({{has_lines ? "mutants of the changed WGSL" : "mutants of the WGSL",
                session.myelin(words), read_mutate}});
}

}  // namespace myelin::gate
