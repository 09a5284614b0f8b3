if(NOT MYELIN_Z3_INCLUDE_DIR OR NOT MYELIN_Z3_LIBRARY)
  message(STATUS "myelin: no Z3, so the proofs are not built")
  return()
endif()
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

myelin_layer(proofs STATIC prover.cpp registry.cpp report.cpp statement.cpp words.cpp
  ternary/fast_layout.cpp ternary/file_formats.cpp ternary/limbs.cpp ternary/packing.cpp
  ternary/sums.cpp
  spiking/spikes.cpp sat/walkers.cpp primitives/order.cpp)
target_include_directories(myelin_proofs SYSTEM PUBLIC ${MYELIN_Z3_INCLUDE_DIR})
target_link_libraries(myelin_proofs PUBLIC ${MYELIN_Z3_LIBRARY}
  PRIVATE myelin_bits myelin_formats fmt::fmt-header-only nlohmann_json::nlohmann_json)
# This code only builds formulas: the time goes into Z3.
target_compile_options(myelin_proofs PRIVATE -O0)

add_executable(myelin_prove main.cpp)
target_link_libraries(myelin_prove PRIVATE myelin_proofs)
set_target_properties(myelin_prove PROPERTIES OUTPUT_NAME prove)
myelin_private_part(myelin_prove)
