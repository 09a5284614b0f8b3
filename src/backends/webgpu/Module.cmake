set(folder ${PROJECT_SOURCE_DIR}/wgsl)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.wgsl)
list(TRANSFORM shaders PREPEND ${folder}/ OUTPUT_VARIABLE shader_paths)
add_custom_command(OUTPUT shaders.cpp VERBATIM
  DEPENDS ${shader_paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DFILES=${shaders}" -DOUTPUT=shaders.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} webgpu/*.cpp)
add_library(myelin_webgpu MODULE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/shaders.cpp)
target_link_libraries(myelin_webgpu PRIVATE myelin_backends myelin_wgpu Threads::Threads)
target_link_options(myelin_webgpu PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/webgpu/module.map)
set_target_properties(myelin_webgpu PROPERTIES OUTPUT_NAME webgpu)
myelin_optimise_lightly(myelin_webgpu)
myelin_private_part(myelin_webgpu)
