# Compiler flags and output folders for myelin's own targets. Nothing here reaches a parent project.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  find_program(MYELIN_CCACHE ccache)
  if(MYELIN_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    # The first lets ccache take precompiled headers; the second spares it a run of the preprocessor.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${MYELIN_CCACHE})
  endif()
else()
  # A parent project builds only the targets that it links.
  set(MYELIN_ON_DEMAND EXCLUDE_FROM_ALL)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an install, so modules are found the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(MYELIN_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/myelin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# These come after a parent's flags, so its -ffast-math cannot change our bits.
set(myelin_cxx_flags -fno-fast-math -ffp-contract=off
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # GCC 12 sees overlapping copies in plain std::string code.
  list(APPEND myelin_cxx_flags -Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND PROJECT_IS_TOP_LEVEL)
  # g++ would spend a tenth of its time collecting garbage from a small heap.
  list(APPEND myelin_cxx_flags --param=ggc-min-heapsize=524288)
endif()
if(MYELIN_WERROR)
  list(APPEND myelin_cxx_flags -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${myelin_cxx_flags}>")

set(MYELIN_STANDARD_HEADERS ${CMAKE_CURRENT_LIST_DIR}/standard_headers.hpp)

find_package(Threads REQUIRED)
