myelin_layer(sim STATIC config.cpp report.cpp)
foreach(part IN ITEMS ptx isa machine checks mutation cudart)
  add_subdirectory(${part})
endforeach()
