# myelin_layer(NAME KIND [SOURCES...]) makes the target myelin_NAME from the current folder.
#
# The folder's private headers are included as "FOLDER/file.hpp", through a link that only targets
# which depend on the layer can see. An include that points the wrong way thus fails to build.
function(myelin_layer name kind)
  set(target myelin_${name})
  add_library(${target} ${kind} ${ARGN})
  set(scope PUBLIC)
  if(kind STREQUAL "INTERFACE")
    set(scope INTERFACE)
  endif()

  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope}
    $<BUILD_INTERFACE:${view}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# myelin_publish(TARGET NAME) offers TARGET to users as myelin::NAME.
function(myelin_publish target name)
  add_library(myelin::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  set_property(GLOBAL APPEND PROPERTY MYELIN_PUBLISHED ${target})
endfunction()

# myelin_private_part(TARGET) puts a module or helper program in lib/myelin, beside the library.
function(myelin_private_part target)
  set_target_properties(${target} PROPERTIES PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${MYELIN_MODULE_DIRECTORY}
    RUNTIME_OUTPUT_DIRECTORY ${MYELIN_MODULE_DIRECTORY})
  set_property(GLOBAL APPEND PROPERTY MYELIN_PRIVATE_PARTS ${target})
endfunction()

# myelin_family_files(VARIABLE PATTERN...) lists the current folder's files that match, with each
# family's name in place of FAMILY. So a family grows with no edit to the layers' lists.
function(myelin_family_files variable)
  set(patterns)
  foreach(family IN LISTS MYELIN_FAMILIES)
    string(REPLACE FAMILY ${family} own "${ARGN}")
    list(APPEND patterns ${own})
  endforeach()
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# myelin_optimise_lightly(TARGET [SOURCES...]) is for code that spends its time in other layers:
# the whole target, or these sources of it. That takes a third off the time to compile it.
function(myelin_optimise_lightly target)
  set(option $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<CONFIG:Debug>>>:-O1>)
  if(ARGN)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS ${option})
  else()
    target_compile_options(${target} PRIVATE ${option})
  endif()
endfunction()
