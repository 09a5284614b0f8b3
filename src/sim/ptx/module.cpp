// The directives outside functions.
#include <charconv>
#include <utility>

#include "sim/ptx/grammar.hpp"

namespace myelin::sim::ptx {
namespace {

int parse_target(Lexer& lexer) {
  int target = 0;
  do {
    const std::string_view name = lexer.take(Token::Kind::Word, "a target");
    if (name.starts_with("sm_"))
      std::from_chars(name.data() + 3, name.data() + name.size(), target);
  } while (lexer.accept(","));
  return target;
}

/// Without its quotes, and with \\, \" and octal escapes undone.
std::string parse_string(Lexer& lexer) {
  const std::string_view quoted = lexer.take(Token::Kind::String, "a string");
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\') {
      const std::string_view digits = quoted.substr(++i, 3);
      unsigned code = 0;
      const char* const first = digits.data();
      if (std::from_chars(first, first + digits.size(), code, 8).ptr - first == 3) {
        text += static_cast<char>(code);
        i += 2;
        continue;
      }
    }
    text += quoted[i];
  }
  return text;
}

void parse_file(Lexer& lexer, Module& module) {
  const std::uint32_t index = parse_count(lexer);
  module.files[index] = parse_string(lexer);
  // Its time stamp and size.
  while (lexer.accept(",")) parse_operand(lexer);
}

void parse_tuning(Lexer& lexer, Function& function) {
  while (lexer.at(Token::Kind::Directive)) {
    if (lexer.accept(".maxntid") || lexer.accept(".reqntid")) {
      function.most_threads = parse_count(lexer);
      while (lexer.accept(",")) function.most_threads *= parse_count(lexer);
    } else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnctapersm") ||
               lexer.accept(".maxnreg") || lexer.accept(".maxclusterrank")) {
      parse_count(lexer);
    } else if (lexer.accept(".pragma")) {
      lexer.skip_past(';');
    } else if (!lexer.accept(".noreturn")) {
      lexer.fail("the directive " + std::string(lexer.peek().text) + " is not supported");
    }
  }
}

Function parse_function(Lexer& lexer) {
  Function function;
  function.is_kernel = lexer.accept(".entry");
  if (!function.is_kernel) {
    lexer.expect(".func");
    function.results = parse_parameters(lexer);
  }
  function.name = lexer.take(Token::Kind::Word, "a function's name");
  function.parameters = parse_parameters(lexer);
  parse_tuning(lexer, function);
  function.has_body = !lexer.accept(";");
  if (function.has_body) parse_body(lexer, function);
  return function;
}

class ModuleParser {
 public:
  explicit ModuleParser(std::string_view text) : lexer_(text) {}

  Module parse() && {
    while (!lexer_.at(Token::Kind::End)) {
      if (!skip_linkage()) parse_directive();
    }
    return std::move(module_);
  }

 private:
  bool skip_linkage() {
    return lexer_.accept(".visible") || lexer_.accept(".extern") || lexer_.accept(".weak") ||
           lexer_.accept(".common");
  }

  void parse_directive() {
    if (lexer_.at(".entry") || lexer_.at(".func")) {
      add(parse_function(lexer_));
    } else if (at_declaration(lexer_)) {
      parse_declaration(lexer_, module_.variables);
    } else if (lexer_.accept(".file")) {
      parse_file(lexer_, module_);
    } else if (lexer_.accept(".version")) {
      lexer_.take(Token::Kind::Number, "a version");
    } else if (lexer_.accept(".target")) {
      module_.target = parse_target(lexer_);
    } else if (lexer_.accept(".address_size")) {
      lexer_.expect("64");
    } else if (lexer_.accept(".section")) {
      lexer_.skip_past('}');
    } else if (lexer_.accept(".pragma")) {
      lexer_.skip_past(';');
    } else {
      lexer_.fail_expecting("a function, a variable or a supported directive");
    }
  }

  /// A definition takes the place of the function's declaration.
  void add(Function function) {
    const auto [entry, is_new] = indices_.emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (function.has_body) {
      Function& known = module_.functions[entry->second];
      if (known.has_body) lexer_.fail("the function " + function.name + " is defined twice");
      known = std::move(function);
    }
  }

  Lexer lexer_;
  Module module_;
  std::map<std::string, std::size_t> indices_;
};

}  // namespace

Module parse(std::string_view text) { return ModuleParser(text).parse(); }

}  // namespace myelin::sim::ptx
