myelin_layer(apps STATIC similarity/chunked_search.cpp)
target_link_libraries(myelin_apps PUBLIC myelin myelin_formats)
