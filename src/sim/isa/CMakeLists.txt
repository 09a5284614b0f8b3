target_sources(myelin_sim PRIVATE
  approximations.cpp atomics.cpp bit_fields.cpp carries.cpp comparisons.cpp conversions.cpp
  float_mode.cpp floats.cpp forms.cpp integers.cpp lanewise.cpp logic.cpp matrices.cpp mnemonic.cpp
  moves.cpp real.cpp)
