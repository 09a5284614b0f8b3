myelin_layer(apps STATIC similarity/chunked_search.cpp similarity/sharded_search.cpp)
target_link_libraries(myelin_apps PUBLIC myelin myelin_formats)

# The program links these objects, and users the shared library of them.
add_library(myelin_network_objects OBJECT
  spiking/engine.cpp spiking/layers.cpp spiking/model.cpp spiking/network.cpp)
target_include_directories(myelin_network_objects PRIVATE
  $<TARGET_PROPERTY:myelin_apps,INCLUDE_DIRECTORIES>)
target_link_libraries(myelin_network_objects PRIVATE myelin_runtime)
target_sources(myelin_apps PRIVATE $<TARGET_OBJECTS:myelin_network_objects>)

add_library(myelin_network SHARED $<TARGET_OBJECTS:myelin_network_objects>)
myelin_publish(myelin_network network)
target_link_libraries(myelin_network PUBLIC myelin PRIVATE myelin_formats)
set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/spiking/network.map)
target_link_options(myelin_network PRIVATE LINKER:--version-script=${symbols})
set_target_properties(myelin_network PROPERTIES
  LINK_DEPENDS ${symbols} VERSION ${PROJECT_VERSION} SOVERSION 0)
if(TARGET myelin_read_hdf5)
  add_dependencies(myelin_apps myelin_read_hdf5)
  add_dependencies(myelin_network myelin_read_hdf5)
endif()

add_subdirectory(ranks)
add_subdirectory(sat)
