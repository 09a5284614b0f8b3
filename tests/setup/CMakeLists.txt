# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
find_program(MYELIN_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
myelin_test(setup.scripts LABELS setup
  COMMAND ${MYELIN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})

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

myelin_test(setup.fetched_oracle LABELS setup
  COMMAND ${downstream} fetched ${same_tools} ${no_packages} -DMYELIN_CUDA=OFF -DORACLE_ONLY=ON
          "-DCMAKE_CXX_FLAGS=-O2 -ffast-math")
