# A C project that uses an installed myelin: cmake -B build -DCMAKE_PREFIX_PATH=INSTALL
cmake_minimum_required(VERSION 3.22)
project(nearest LANGUAGES C)

find_package(myelin 0.1 REQUIRED COMPONENTS c)

add_executable(nearest nearest.c)
set_target_properties(nearest PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(nearest PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(nearest PRIVATE myelin::c)

enable_testing()
add_test(NAME nearest COMMAND nearest)
set_tests_properties(nearest PROPERTIES PASS_REGULAR_EXPRESSION "key 2 scores 0.96\nkey 1 scores 0.80")
