list(TRANSFORM MYELIN_FAMILIES APPEND .cpp OUTPUT_VARIABLE families)
myelin_layer(c SHARED boundary.cpp runtime.cpp ${families})
myelin_publish(myelin_c c)
target_link_libraries(myelin_c PRIVATE myelin)
target_link_options(myelin_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c.map)
# Its users need no C++ compiler.
set_target_properties(myelin_c PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  INTERFACE_COMPILE_FEATURES "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/c.map)
myelin_optimise_lightly(myelin_c)
