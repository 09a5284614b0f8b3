# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
find_program(MYELIN_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
myelin_test(setup.scripts LABELS setup
  COMMAND ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})

# Each public header alone. In the build, the precompiled header would hide a missing include.
myelin_test(setup.headers LABELS setup
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)

set(downstream bash ${CMAKE_CURRENT_SOURCE_DIR}/downstream.sh)
set(same_tools -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
set(no_packages "")
foreach(package IN ITEMS Boost CUDAToolkit CLI11 fmt nlohmann_json Catch2 rapidcheck benchmark Z3)
  list(APPEND no_packages -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON)
endforeach()

if(MYELIN_INSTALL)
  # A library built with a sanitizer links only into programs that have it too.
  myelin_test(setup.installed LABELS setup
    COMMAND ${downstream} installed ${PROJECT_BINARY_DIR} ${same_tools} ${no_packages}
            "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
endif()

if(MYELIN_INSTALL AND MYELIN_HAS_CUDA)
  # The example's fuzzer needs Clang, which cannot link what g++ built with a sanitizer.
  find_program(MYELIN_FUZZ_COMPILER clang++ DOC "The Clang that builds the fuzzers")
  set(compiler ${CMAKE_CXX_COMPILER})
  if(MYELIN_FUZZ_COMPILER AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set(compiler ${MYELIN_FUZZ_COMPILER})
  endif()
  myelin_test(setup.own_op LABELS setup check sim
    COMMAND ${downstream} own_op ${PROJECT_BINARY_DIR} -G ${CMAKE_GENERATOR} ${no_packages}
            -DCMAKE_CXX_COMPILER=${compiler} -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}
            "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
elseif(MYELIN_INSTALL)
  myelin_skipped_test(setup.own_op "built without nvcc" LABELS setup check sim)
endif()

myelin_test(setup.fetched_oracle LABELS setup
  COMMAND ${downstream} fetched ${same_tools} ${no_packages} -DMYELIN_CUDA=OFF -DORACLE_ONLY=ON
          "-DCMAKE_CXX_FLAGS=-O2 -ffast-math")
