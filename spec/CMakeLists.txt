# CONFIG, since CMake 3.30 warns about its own FindBoost.
find_package(Boost 1.71 CONFIG QUIET)
if(NOT Boost_FOUND)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "The spec needs Boost's headers, 1.71 or later (Debian: libboost-dev).")
  endif()
  message(STATUS "myelin: no Boost headers, so myelin::spec is not built")
  return()
endif()

myelin_family_files(families FAMILY/*.cpp)
myelin_layer(spec STATIC enclosure.cpp exact.cpp reals.cpp ${families})
myelin_publish(myelin_spec spec)
# Only the sources include Boost, so an installed myelin::spec does not need it.
target_link_libraries(myelin_spec PRIVATE $<BUILD_INTERFACE:Boost::headers>)
