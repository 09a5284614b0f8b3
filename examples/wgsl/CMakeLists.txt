# Your own WGSL, on any GPU. Copy this folder anywhere, then:
#   cmake -B build -DCMAKE_PREFIX_PATH=INSTALL && cmake --build build && build/add_one
cmake_minimum_required(VERSION 3.22)
project(wgsl LANGUAGES CXX)

if(NOT TARGET myelin::myelin)
  find_package(myelin 0.1 REQUIRED)
endif()
foreach(example IN ITEMS add_one saxpy geometric_product)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE myelin::myelin)
endforeach()
if(TARGET myelin::proven)
  add_executable(verified_saxpy verified_saxpy.cpp)
  target_link_libraries(verified_saxpy PRIVATE myelin::proven)
endif()
