# Debian's HDF5 has no CMake package, and CMake's own search for it needs a C compiler.
find_path(MYELIN_HDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial)
find_library(MYELIN_HDF5_LIBRARY NAMES hdf5_serial hdf5)
if(NOT MYELIN_HDF5_INCLUDE_DIR OR NOT MYELIN_HDF5_LIBRARY)
  message(STATUS "myelin: no HDF5, so NIR files cannot be read")
  return()
endif()

add_executable(myelin_read_hdf5 hdf5_helper.cpp)
target_include_directories(myelin_read_hdf5 SYSTEM PRIVATE ${MYELIN_HDF5_INCLUDE_DIR})
target_link_libraries(myelin_read_hdf5 PRIVATE
  myelin_formats myelin_files fmt::fmt-header-only ${MYELIN_HDF5_LIBRARY})
set_target_properties(myelin_read_hdf5 PROPERTIES OUTPUT_NAME read_hdf5)
myelin_private_part(myelin_read_hdf5)
