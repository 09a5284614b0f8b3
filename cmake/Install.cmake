# Install rules and the CMake package. An install can be moved: the program finds the library, and
# the library its modules, by relative paths, so the folders bin, lib and lib/myelin are fixed.
include(CMakePackageConfigHelpers)

get_property(myelin_published GLOBAL PROPERTY MYELIN_PUBLISHED)
get_property(myelin_private_parts GLOBAL PROPERTY MYELIN_PRIVATE_PARTS)

if(MYELIN_BUILDS_WHEEL)
  # A wheel holds no links, so each library has the one name that it is loaded by.
  set_property(TARGET ${myelin_published} PROPERTY VERSION 0)
  set(myelin_links NAMELINK_SKIP)
endif()
install(TARGETS ${myelin_published} EXPORT myelin
        LIBRARY DESTINATION lib ${myelin_links} ARCHIVE DESTINATION lib)
set_property(TARGET ${myelin_published} PROPERTY INSTALL_RPATH "$ORIGIN")
if(myelin_private_parts)
  install(TARGETS ${myelin_private_parts}
          LIBRARY DESTINATION lib/myelin RUNTIME DESTINATION lib/myelin)
  set_property(TARGET ${myelin_private_parts} PROPERTY INSTALL_RPATH "$ORIGIN/..")
endif()
if(TARGET myelin_webgpu)
  install(FILES ${MYELIN_WGPU_COPY} DESTINATION lib/myelin)
  set_property(TARGET myelin_webgpu PROPERTY INSTALL_RPATH "$ORIGIN")
endif()
if(TARGET myelin_cli)
  install(TARGETS myelin_cli EXPORT myelin RUNTIME DESTINATION bin)
  set_property(TARGET myelin_cli PROPERTY INSTALL_RPATH "$ORIGIN/../lib")
endif()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/myelin DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/myelin)

set(myelin_package_folder lib/cmake/myelin)
install(EXPORT myelin NAMESPACE myelin:: FILE myelinTargets.cmake
        DESTINATION ${myelin_package_folder})
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/myelinConfig.cmake.in
  ${PROJECT_BINARY_DIR}/package/myelinConfig.cmake INSTALL_DESTINATION ${myelin_package_folder})
# Before 1.0, a new minor version may change the interface.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/myelinConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/MyelinSim.cmake DESTINATION ${myelin_package_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${myelin_package_folder})
