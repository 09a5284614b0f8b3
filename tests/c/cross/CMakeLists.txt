# c_cases and what it links, as a project of its own, for another processor.
cmake_minimum_required(VERSION 3.22)
project(cross LANGUAGES CXX)

set(MYELIN_PRECOMPILE ON)
add_subdirectory(../../.. myelin)
include(../Cases.cmake)
