# cmake -DFOLDER=wgsl -DFILES=path;... -DOUTPUT=file -P EmbedShaders.cmake
# Writes the definition of built_in_shaders().
set(entries "")
foreach(name IN LISTS FILES)
  file(READ ${FOLDER}/${name} text)
  string(APPEND entries "    {\"${name}\", R\"wgsl(${text})wgsl\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <map>
#include <string>

namespace myelin::webgpu {
std::map<std::string, std::string, std::less<>> built_in_shaders() {
  static constexpr const char* kFiles[][2] = {
${entries}  };
  std::map<std::string, std::string, std::less<>> files;
  for (const auto& file : kFiles) files.emplace(file[0], file[1]);
  return files;
}
}
")
