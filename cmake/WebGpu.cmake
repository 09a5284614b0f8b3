# Finds wgpu-native, and sets MYELIN_HAS_WEBGPU and the target myelin_wgpu.

set(MYELIN_HAS_WEBGPU OFF)
if(NOT MYELIN_WEBGPU)
  return()
endif()

find_path(MYELIN_WGPU_INCLUDE_DIR wgpu.h HINTS ${MYELIN_WGPU_ROOT} PATH_SUFFIXES include include/webgpu webgpu)
find_library(MYELIN_WGPU_LIBRARY libwgpu_native.so libwgpu_native.dylib HINTS ${MYELIN_WGPU_ROOT}
  PATH_SUFFIXES lib)
if(NOT MYELIN_WGPU_INCLUDE_DIR OR NOT MYELIN_WGPU_LIBRARY)
  set(myelin_wgpu_fault "there is no wgpu-native")
else()
  # Its header has no version number. Release 27 is the one with both of these.
  file(STRINGS ${MYELIN_WGPU_INCLUDE_DIR}/wgpu.h myelin_wgpu_marks
    REGEX "wgpuQueueGetTimestampPeriod|WGPUNativeFeature_Subgroup =")
  list(LENGTH myelin_wgpu_marks myelin_wgpu_marks)
  if(NOT myelin_wgpu_marks EQUAL 2)
    set(myelin_wgpu_fault "${MYELIN_WGPU_INCLUDE_DIR}/wgpu.h is not of wgpu-native 27")
  endif()
endif()
if(myelin_wgpu_fault)
  if(NOT MYELIN_WEBGPU STREQUAL "AUTO")
    message(FATAL_ERROR "MYELIN_WEBGPU is ON, but ${myelin_wgpu_fault}. Set MYELIN_WGPU_ROOT.")
  endif()
  message(STATUS "myelin: ${myelin_wgpu_fault}, so the webgpu backend is not built")
  return()
endif()
set(MYELIN_HAS_WEBGPU ON)

# Its own folder may hold another libstdc++, which must not be on our programs' paths.
cmake_path(GET MYELIN_WGPU_LIBRARY FILENAME myelin_wgpu_name)
set(MYELIN_WGPU_COPY ${MYELIN_MODULE_DIRECTORY}/${myelin_wgpu_name})
configure_file(${MYELIN_WGPU_LIBRARY} ${MYELIN_WGPU_COPY} COPYONLY)
add_library(myelin_wgpu SHARED IMPORTED)
set_target_properties(myelin_wgpu PROPERTIES IMPORTED_LOCATION ${MYELIN_WGPU_COPY}
  IMPORTED_NO_SONAME ON INTERFACE_INCLUDE_DIRECTORIES ${MYELIN_WGPU_INCLUDE_DIR})
