target_sources(myelin_sim PRIVATE
  access.cpp async_copy.cpp barriers.cpp calls.cpp collectives.cpp compute.cpp decode_control.cpp
  decode_kernel.cpp decode_memory.cpp decoder.cpp format.cpp locate.cpp machine.cpp memory.cpp
  module.cpp scheduler.cpp slots.cpp spin_watch.cpp state.cpp symbols.cpp warp.cpp)
