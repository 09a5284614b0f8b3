# Chains of primitives with no read-back. Copy this folder anywhere, then:
#   cmake -B build -DCMAKE_PREFIX_PATH=INSTALL && cmake --build build && build/resident_pipeline
cmake_minimum_required(VERSION 3.22)
project(pipelines LANGUAGES CXX)

if(NOT TARGET myelin::myelin)
  find_package(myelin 0.1 REQUIRED)
endif()
foreach(example IN ITEMS resident_pipeline particle_pipeline)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE myelin::myelin)
endforeach()
