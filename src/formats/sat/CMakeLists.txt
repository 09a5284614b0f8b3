# A target of its own, so that only what reads DIMACS links zlib and liblzma. They are linked
# statically, since the program needs only the C and C++ runtimes to start.
add_library(myelin_dimacs STATIC compressed.cpp dimacs.cpp)
target_link_libraries(myelin_dimacs PUBLIC myelin_formats PRIVATE myelin_files)
foreach(name IN ITEMS z lzma)
  find_library(MYELIN_STATIC_${name} lib${name}.a)
  if(NOT MYELIN_STATIC_${name})
    message(FATAL_ERROR "The program needs lib${name}.a (Debian: zlib1g-dev and liblzma-dev).")
  endif()
  add_library(myelin_static_${name} STATIC IMPORTED GLOBAL)
  set_property(TARGET myelin_static_${name} PROPERTY IMPORTED_LOCATION ${MYELIN_STATIC_${name}})
  target_link_libraries(myelin_dimacs PRIVATE myelin_static_${name})
endforeach()
