target_sources(myelin_apps PRIVATE ranks.cpp)
target_link_libraries(myelin_apps PRIVATE ${CMAKE_DL_LIBS})

# A module, so that myelin starts without MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(myelin_mpi MODULE mpi.cpp)
  target_link_libraries(myelin_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(myelin_mpi PROPERTIES OUTPUT_NAME mpi)
  myelin_private_part(myelin_mpi)
  add_dependencies(myelin_apps myelin_mpi)
endif()
