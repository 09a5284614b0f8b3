# Builds for 64-bit ARM with Debian's cross compiler: cmake --toolchain THIS_FILE
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(MYELIN_CUDA OFF CACHE STRING "")
set(MYELIN_WEBGPU OFF CACHE STRING "")
# Only Boost's headers are used, so the builder's own package will do.
set(Boost_ROOT /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake)
