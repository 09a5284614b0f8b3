myelin_family_files(families FAMILY/*.cpp)
myelin_layer(oracle STATIC compare.cpp floats.cpp inputs.cpp philox.cpp ${families})
myelin_publish(myelin_oracle oracle)
# Link-time optimisation would inline the oracles into code that has the caller's float flags.
target_compile_options(myelin_oracle PRIVATE -fno-lto)
