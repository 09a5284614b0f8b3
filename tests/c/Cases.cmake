# A file of its own, since the build for another processor has no other tests.
add_executable(c_cases ${CMAKE_CURRENT_LIST_DIR}/cases.cpp ${CMAKE_CURRENT_LIST_DIR}/through_c.cpp)
target_link_libraries(c_cases PRIVATE myelin::c myelin::verify)
target_compile_options(c_cases PRIVATE -O0)
target_link_options(c_cases PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/private.map)
set_target_properties(c_cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
