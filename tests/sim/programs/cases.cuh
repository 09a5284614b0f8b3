#pragma once

#include <cstdio>
#include <map>
#include <string>

/// The whole of a program that runs the case that its one argument names.
inline int run_case(int argc, char** argv, const std::map<std::string, bool (*)()>& cases) {
  const auto found = cases.find(argc == 2 ? argv[1] : "");
  if (found == cases.end()) {
    std::fprintf(stderr, "name one of these cases:\n");
    for (const auto& entry : cases) std::fprintf(stderr, "  %s\n", entry.first.c_str());
    return 2;
  }
  const bool right = found->second();
  std::printf("the result is %s\n", right ? "right" : "wrong");
  return right ? 0 : 1;
}
