// A function's statements, with their scopes and source positions.
#include <array>
#include <utility>

#include "sim/ptx/grammar.hpp"

namespace myelin::sim::ptx {
namespace {

/// Follows .loc directives. One names only the call that it was inlined at: the rest of the chain
/// is that of the latest .loc at the place of that call.
class SourceTracker {
 public:
  const std::vector<Position>& current() const { return current_; }

  void parse_loc(Lexer& lexer) {
    const Place place = parse_place(lexer);
    current_.assign(1, {place[0], place[1]});
    while (lexer.accept(",")) {
      if (lexer.accept("function_name")) {
        parse_operand(lexer);
      } else {
        lexer.expect("inlined_at");
        append_chain(parse_place(lexer));
      }
    }
    chains_[place] = current_;
  }

 private:
  /// File, line and column.
  using Place = std::array<std::uint32_t, 3>;

  static Place parse_place(Lexer& lexer) {
    return {parse_count(lexer), parse_count(lexer), parse_count(lexer)};
  }

  void append_chain(const Place& call) {
    const auto found = chains_.find(call);
    if (found == chains_.end()) {
      current_.push_back({call[0], call[1]});
    } else {
      current_.insert(current_.end(), found->second.begin(), found->second.end());
    }
    // A chain may name itself, and so double with every line.
    constexpr std::size_t kLongestChain = 256;
    if (current_.size() > kLongestChain) current_.resize(kLongestChain);
  }

  std::vector<Position> current_;
  std::map<Place, std::vector<Position>> chains_;
};

/// A pair of braces inside a function.
struct Scope {
  /// No name in PTX has a '#', so a name with this at its end is new.
  std::string suffix;
  std::size_t first_instruction = 0;
  /// Each name declared here, and the first instruction that sees it.
  std::map<std::string, std::size_t> names = {};
  /// Keys of Function::branch_targets, from here and from the scopes inside.
  std::vector<std::string> target_lists = {};

  void rename(std::string& name, std::size_t instruction) const {
    const auto found = names.find(name);
    if (found != names.end() && found->second <= instruction) name += suffix;
  }
  void rename(Operand& operand, std::size_t instruction) const {
    rename(operand.name, instruction);
    for (Operand& part : operand.parts) rename(part, instruction);
  }
};

class BodyParser {
 public:
  BodyParser(Lexer& lexer, Function& function) : lexer_(lexer), function_(function) {}

  void parse() {
    lexer_.expect("{");
    while (true) {
      if (lexer_.at(Token::Kind::Directive)) {
        parse_directive();
      } else if (lexer_.accept("{")) {
        scopes_.push_back({'#' + std::to_string(++scopes_opened_), function_.body.size()});
      } else if (lexer_.accept("}")) {
        if (scopes_.empty()) return;
        close_scope();
      } else if (!lexer_.accept(";")) {
        parse_label_or_instruction();
      }
    }
  }

 private:
  void parse_directive() {
    if (lexer_.accept(".loc")) {
      source_.parse_loc(lexer_);
    } else if (lexer_.accept(".pragma")) {
      lexer_.skip_past(';');
    } else if (at_declaration(lexer_)) {
      std::vector<Variable>& variables = function_.variables;
      std::size_t next = variables.size();
      parse_declaration(lexer_, variables);
      for (; next < variables.size(); ++next) declare(variables[next].name, function_.body.size());
    } else {
      lexer_.fail("the directive " + std::string(lexer_.peek().text) + " is not supported");
    }
  }

  void parse_label_or_instruction() {
    Instruction instruction;
    instruction.ptx_line = lexer_.peek().line;
    if (lexer_.accept("@")) {
      instruction.guard_negated = lexer_.accept("!");
      instruction.guard = lexer_.take(Token::Kind::Word, "a predicate");
    }
    instruction.mnemonic = lexer_.take(Token::Kind::Word, "an instruction");
    if (instruction.guard.empty() && lexer_.accept(":")) {
      parse_labelled(std::move(instruction.mnemonic));
      return;
    }
    while (lexer_.at(Token::Kind::Directive)) {
      instruction.mnemonic += lexer_.take(Token::Kind::Directive, "a modifier");
    }
    if (!lexer_.at(";")) {
      instruction.operands.reserve(3);
      do {
        instruction.operands.push_back(parse_operand(lexer_));
      } while (lexer_.accept(","));
    }
    lexer_.expect(";");
    instruction.positions = source_.current();
    function_.body.push_back(std::move(instruction));
  }

  void parse_labelled(std::string label) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      lexer_.skip_past(';');
      return;
    }
    // A label is seen by all of its scope, the instructions before it too.
    declare(label, 0);
    if (lexer_.accept(".branchtargets")) {
      parse_branch_targets(label);
    } else if (!function_.labels.emplace(label, function_.body.size()).second) {
      lexer_.fail("the label " + label + " is defined twice");
    }
  }

  void parse_branch_targets(const std::string& list) {
    std::vector<std::string>& targets = function_.branch_targets[list];
    do {
      targets.emplace_back(lexer_.take(Token::Kind::Word, "a label"));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    for (Scope& scope : scopes_) scope.target_lists.push_back(list);
  }

  void declare(std::string& name, std::size_t first_instruction) {
    if (scopes_.empty()) return;
    scopes_.back().names.emplace(name, first_instruction);
    name += scopes_.back().suffix;
  }

  void close_scope() {
    const Scope& scope = scopes_.back();
    for (std::size_t i = scope.first_instruction; i < function_.body.size(); ++i) {
      scope.rename(function_.body[i].guard, i);
      for (Operand& operand : function_.body[i].operands) scope.rename(operand, i);
    }
    for (const std::string& list : scope.target_lists) {
      for (std::string& label : function_.branch_targets[list]) scope.rename(label, 0);
    }
    scopes_.pop_back();
  }

  Lexer& lexer_;
  Function& function_;
  SourceTracker source_;
  std::vector<Scope> scopes_;
  std::size_t scopes_opened_ = 0;
};

}  // namespace

void parse_body(Lexer& lexer, Function& function) { BodyParser(lexer, function).parse(); }

}  // namespace myelin::sim::ptx
