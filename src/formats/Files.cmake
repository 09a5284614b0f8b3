# myelin_files is the part of this layer that the library itself uses. It is there in every build, so
# it needs no package. Its users see only these headers, and none that would bring one in.
function(myelin_add_files folder)
  set(parts crc32 error half input_file output_file text similarity/index_format)
  list(TRANSFORM parts APPEND .cpp OUTPUT_VARIABLE sources)
  list(TRANSFORM sources PREPEND ${folder}/)
  add_library(myelin_files STATIC ${sources})

  set(view ${PROJECT_BINARY_DIR}/layers/files)
  file(MAKE_DIRECTORY ${view}/formats/similarity)
  foreach(header IN LISTS parts ITEMS descriptor source)
    file(CREATE_LINK ${folder}/${header}.hpp ${view}/formats/${header}.hpp SYMBOLIC)
  endforeach()
  target_include_directories(myelin_files PUBLIC ${view} ${PROJECT_SOURCE_DIR}/include)
endfunction()
myelin_add_files(${CMAKE_CURRENT_LIST_DIR})
