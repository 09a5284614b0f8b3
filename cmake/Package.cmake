# `cpack` in the build folder makes a tarball and a .deb of the install.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME myelin-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The myelin project")
set(CPACK_PACKAGE_DESCRIPTION
    "The library, its oracles and headers, and the myelin program, which checks them without a GPU.")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(TARGET myelin_webgpu)
  # It is loaded at run time, so no tool sees the need.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
endif()

include(CPack)
