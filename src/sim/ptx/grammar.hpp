// The parts of the parser. Each reads one construct from the lexer, or throws Unsupported.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/ptx/lexer.hpp"
#include "sim/ptx/syntax.hpp"

namespace myelin::sim::ptx {

/// An integer from 0 to 2^32 - 1.
std::uint32_t parse_count(Lexer& lexer);
Operand parse_operand(Lexer& lexer);
/// One element of an initializer.
Operand parse_initial_value(Lexer& lexer);

/// Whether the next token is a state space, which starts a declaration.
bool at_declaration(const Lexer& lexer);
/// Up to and with its semicolon. Appends what it declares.
void parse_declaration(Lexer& lexer, std::vector<Variable>& variables);
/// A list in parentheses, or nothing.
std::vector<Variable> parse_parameters(Lexer& lexer);

/// From the opening brace to the closing one.
void parse_body(Lexer& lexer, Function& function);

}  // namespace myelin::sim::ptx
