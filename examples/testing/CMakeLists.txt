# Tests a project's own code with Catch2, RapidCheck and an installed myelin:
#   cmake -B build -DCMAKE_PREFIX_PATH=INSTALL && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.22)
project(testing LANGUAGES CXX)

find_package(myelin 0.1 REQUIRED COMPONENTS verify)
find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(sort_test sort_test.cpp)
target_link_libraries(sort_test PRIVATE myelin::verify rapidcheck)
if(Catch2_VERSION VERSION_LESS 3)
  target_compile_definitions(sort_test PRIVATE CATCH_CONFIG_MAIN)
  target_link_libraries(sort_test PRIVATE Catch2::Catch2)
else()
  target_link_libraries(sort_test PRIVATE Catch2::Catch2WithMain)
endif()

enable_testing()
add_test(NAME sort_test COMMAND sort_test)
