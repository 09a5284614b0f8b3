// What the build precompiles. Every file still includes what it uses, which .ci/tidy.py checks.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

// Where GCC 12 inlines this, it sees overflows. <string> silences them with pragmas, which a
// precompiled header loses. The library has a copy, so call that and keep the warnings on.
#if _GLIBCXX_RELEASE == 12 && _GLIBCXX_USE_CXX11_ABI && !defined(__clang__)
extern template __attribute__((noinline)) std::string& std::string::_M_replace(std::size_t,
                                                                               std::size_t,
                                                                               const char*,
                                                                               std::size_t);
#endif
