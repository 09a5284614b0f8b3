find_package(Boost 1.71 CONFIG REQUIRED)

myelin_layer(reference STATIC fpu_mode.cpp operands.cpp products.cpp rule.cpp)
target_link_libraries(myelin_reference PRIVATE myelin_oracle Boost::headers)
