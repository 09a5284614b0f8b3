# A project of its own that tests its code with myelin. Copy this folder anywhere, then:
#   cmake -B build -DCMAKE_PREFIX_PATH=INSTALL     to use an installed myelin, or
#   cmake -B build -DMYELIN_GIT_URL=URL            to fetch and build it
#   cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.22)
project(downstream LANGUAGES CXX)

set(MYELIN_GIT_URL "" CACHE STRING "Fetch myelin from this repository")
set(MYELIN_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
option(ORACLE_ONLY "Build only the test that needs nothing but myelin::oracle" OFF)

if(MYELIN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(myelin GIT_REPOSITORY ${MYELIN_GIT_URL} GIT_TAG ${MYELIN_GIT_TAG})
  FetchContent_MakeAvailable(myelin)
else()
  find_package(myelin 0.1 REQUIRED)
endif()

enable_testing()

add_executable(oracle_test oracle_test.cpp)
target_link_libraries(oracle_test PRIVATE myelin::oracle)
add_test(NAME oracle_test COMMAND oracle_test)

if(NOT ORACLE_ONLY)
  add_executable(library_test library_test.cpp)
  target_link_libraries(library_test PRIVATE
    myelin::myelin myelin::oracle myelin::spec myelin::verify)
  add_test(NAME library_test COMMAND library_test)
endif()
