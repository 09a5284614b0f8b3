target_sources(myelin_sim PRIVATE
  body.cpp declarations.cpp fat_binary.cpp lexer.cpp module.cpp operands.cpp print.cpp)
