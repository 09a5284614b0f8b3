include(${CMAKE_CURRENT_SOURCE_DIR}/../formats/Files.cmake)

myelin_family_files(families FAMILY/*.cpp)
myelin_layer(ops OBJECT call.cpp ${families} webgpu/compile_error.cpp webgpu/declarations.cpp
  webgpu/determinism.cpp webgpu/interface.cpp webgpu/kernel.cpp webgpu/native.cpp webgpu/tokens.cpp)
target_link_libraries(myelin_ops PRIVATE myelin_runtime myelin_files)

add_library(myelin SHARED $<TARGET_OBJECTS:myelin_ops> $<TARGET_OBJECTS:myelin_backends_objects>
                          $<TARGET_OBJECTS:myelin_runtime_objects>)
myelin_publish(myelin myelin)
# The CPU backend borrows the oracle's float arithmetic. These copies stay private.
target_link_libraries(myelin PRIVATE myelin_files myelin_oracle Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(myelin PRIVATE LINKER:--exclude-libs,ALL
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/private.map)
set_property(TARGET myelin PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/private.map)
set_target_properties(myelin PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(TARGET myelin_cuda)
  add_dependencies(myelin myelin_cuda myelin_sim_module)
endif()
if(TARGET myelin_webgpu)
  add_dependencies(myelin myelin_webgpu)
endif()
