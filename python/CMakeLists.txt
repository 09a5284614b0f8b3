# The package lies in python/myelin of the build, and a wheel has the whole install inside it.
if(NOT MYELIN_BUILDS_WHEEL)
  # The tests need Debian's NumPy and pytest.
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin)
endif()
find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  find_package(nanobind 3 CONFIG)
endif()
if(NOT nanobind_FOUND)
  if(NOT MYELIN_PYTHON STREQUAL "AUTO")
    message(FATAL_ERROR "The Python package needs nanobind and Python's headers (Debian: python3-dev)")
  endif()
  message(STATUS "myelin: no nanobind or no Python headers, so the Python package is not built")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/myelin)
nanobind_add_module(myelin_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN myelin
  src/arrays.cpp src/call.cpp src/core.cpp src/network.cpp src/neurons.cpp src/primitives.cpp
  src/routing.cpp src/sat.cpp src/signals.cpp src/similarity.cpp src/spare_scratch.cpp
  src/ternary.cpp src/transformer.cpp)
target_link_libraries(myelin_python PRIVATE myelin myelin_network myelin_runtime)
nanobind_add_module(myelin_python_evidence STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN myelin
  src/evidence.cpp)
target_link_libraries(myelin_python_evidence PRIVATE myelin_verify)
# nanobind's own sources are not held to our warnings.
get_property(targets DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "^nanobind")
set_property(TARGET ${targets} APPEND PROPERTY COMPILE_OPTIONS -w)
set_property(TARGET myelin_python PROPERTY OUTPUT_NAME _core)
set_property(TARGET myelin_python_evidence PROPERTY OUTPUT_NAME _evidence)
set_target_properties(myelin_python myelin_python_evidence PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib")

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/myelin myelin/*.py myelin/py.typed)
foreach(source IN LISTS sources)
  configure_file(myelin/${source} ${package}/${source} COPYONLY)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${package}/bin SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/fixtures ${package}/fixtures SYMBOLIC)

set(stubs ${package}/_core.pyi ${package}/oracle.pyi)
list(TRANSFORM sources PREPEND ${package}/)
add_custom_command(OUTPUT ${stubs} DEPENDS write_stubs.py myelin_python myelin_python_evidence ${sources}
  COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package} ${NB_DIR}
  VERBATIM)
add_custom_target(myelin_python_stubs ALL DEPENDS ${stubs})

if(MYELIN_BUILDS_WHEEL)
  install(TARGETS myelin_python myelin_python_evidence LIBRARY DESTINATION .)
  install(FILES ${stubs} DESTINATION .)
  foreach(family IN LISTS MYELIN_FAMILIES)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/fixtures/${family} DESTINATION fixtures
            FILES_MATCHING PATTERN *.replay.json)
  endforeach()
endif()
