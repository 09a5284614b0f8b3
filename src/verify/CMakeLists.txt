find_package(nlohmann_json 3.10 QUIET)
if(NOT TARGET myelin_spec OR NOT nlohmann_json_FOUND)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "myelin::verify needs Boost and nlohmann/json; see docs/building.md")
  endif()
  message(STATUS "myelin: no Boost or no nlohmann/json, so there is no myelin::verify")
  return()
endif()

myelin_family_files(families cases/FAMILY*.cpp)
myelin_layer(verify STATIC check.cpp choices.cpp fuzz.cpp harness.cpp op_list.cpp replay.cpp
  runs.cpp shrink.cpp values.cpp ${families})
myelin_publish(myelin_verify verify)
target_link_libraries(myelin_verify PUBLIC myelin myelin_oracle myelin_spec
  PRIVATE $<BUILD_INTERFACE:myelin_runtime> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# A case's time goes into its oracle and its kernel.
myelin_optimise_lightly(myelin_verify ${families} replay.cpp)
