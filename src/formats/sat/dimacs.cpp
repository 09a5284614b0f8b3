#include "formats/sat/dimacs.hpp"

#include <algorithm>
#include <charconv>

#include "formats/error.hpp"
#include "formats/lines.hpp"
#include "formats/sat/compressed.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

using std::to_string;

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Empty at the end of the line.
std::string_view take_word(std::string_view& line) {
  const auto* const begin = std::ranges::find_if_not(line, is_blank);
  const auto* const end = std::find_if(begin, line.end(), is_blank);
  line = {end, line.end()};
  return {begin, end};
}

/// One that overflows counts as the largest.
std::optional<std::uint64_t> number_in(std::string_view word) {
  std::uint64_t value = UINT64_MAX;
  const auto result = std::from_chars(word.data(), word.data() + word.size(), value);
  if (word.empty() || result.ptr != word.data() + word.size()) return std::nullopt;
  return value;
}

class Reader {
 public:
  explicit Reader(InputFile& file) : name_(file.source().name), lines_(file) {}

  Dimacs read() {
    while (const std::optional<std::string_view> line = lines_.next())
      if (!read_line(*line)) break;
    if (header_line_ == 0) throw FormatError(name_, "it has no line 'p cnf VARIABLES CLAUSES'");
    if (open_clause_line_ != 0) end_last_clause();
    if (result_.clauses != promised_clauses_) {
      warn(header_line_, "the header promises " + counted(promised_clauses_, "clause") +
                             ", but the file has " + to_string(result_.clauses));
    }
    return std::move(result_);
  }

 private:
  /// False at the end of the formula.
  bool read_line(std::string_view line) {
    std::string_view word = take_word(line);
    // DOS ends a file with Ctrl-Z.
    if (word == "\x1A") return false;
    if (word.starts_with('c')) return true;
    if (word == "%" && trailer_line_ == 0) {
      trailer_line_ = lines_.number();
      word = take_word(line);
    }
    if (trailer_line_ != 0) return read_trailer(word, line);
    if (word == "p") {
      read_header(line);
      return true;
    }
    for (; !word.empty() && word != "c"; word = take_word(line)) read_literal(word);
    return true;
  }

  /// SATLIB ends with the lines "%" and "0", and that 0 is no clause. But some writers begin a
  /// comment with '%', and a model of the clauses before it would be wrong.
  bool read_trailer(std::string_view word, std::string_view line) {
    while (word == "0") word = take_word(line);
    if (word.empty() || word == "c") return true;
    const std::string problem = in_quotes(word) + " follows the '%' of line " +
                                to_string(trailer_line_) + ", which ends the formula";
    if (header_line_ == 0 || result_.clauses < promised_clauses_)
      fail(problem + "; a comment begins with 'c'");
    warn(lines_.number(), problem);
    return false;
  }

  void read_header(std::string_view line) {
    if (header_line_ != 0) fail("a second header; the first is on line " + to_string(header_line_));
    header_line_ = lines_.number();
    if (const std::string_view kind = take_word(line); kind != "cnf")
      fail("the format is " + in_quotes(kind) + ", but only 'cnf' is read");
    const std::optional<std::uint64_t> variables = number_in(take_word(line));
    const std::optional<std::uint64_t> clauses = number_in(take_word(line));
    const std::string_view more = take_word(line);
    if (!variables || !clauses || (!more.empty() && more != "c"))
      fail("the header must be 'p cnf VARIABLES CLAUSES', with two whole numbers");
    if (*variables > kMostSatVariables) fail("the limit is 2^24 variables");
    result_.cnf.variables = *variables;
    promised_clauses_ = *clauses;
  }

  void read_literal(std::string_view word) {
    if (header_line_ == 0)
      fail(in_quotes(word) + " comes before any line 'p cnf VARIABLES CLAUSES'");
    const bool negated = word.starts_with('-');
    const std::optional<std::uint64_t> variable =
        number_in(word.substr(negated || word.starts_with('+') ? 1 : 0));
    if (!variable || (negated && *variable == 0)) fail(in_quotes(word) + " is not a literal");
    if (*variable > result_.cnf.variables) {
      fail("the literal " + in_quotes(word) + " is out of range: the header has " +
           counted(result_.cnf.variables, "variable"));
    }
    add(static_cast<std::int32_t>(*variable) * (negated ? -1 : 1));
  }

  void add(std::int32_t literal) {
    if (result_.cnf.literals.size() == kMostSatLiterals) fail("the limit is 2^28 literals");
    result_.cnf.literals.push_back(literal);
    if (literal == 0) {
      ++result_.clauses;
      if (open_clause_line_ == 0 && result_.empty_clause_line == 0)
        result_.empty_clause_line = lines_.number();
    }
    open_clause_line_ = literal != 0 ? lines_.number() : 0;
  }

  /// Some writers put a 0 only between clauses. The header tells that from a file that is cut.
  void end_last_clause() {
    if (result_.clauses + 1 != promised_clauses_) {
      lines_.fail(open_clause_line_, "clause " + to_string(result_.clauses + 1) + " of " +
                                         to_string(promised_clauses_) +
                                         " has no closing 0; is the file cut short?");
    }
    warn(open_clause_line_, "the last clause has no closing 0");
    add(0);
  }

  [[noreturn]] void fail(const std::string& problem) const {
    lines_.fail(lines_.number(), problem);
  }

  void warn(std::size_t line, const std::string& problem) {
    result_.warnings.push_back(printable(name_) + ": line " + to_string(line) + ": " + problem);
  }

  std::string_view name_;
  Lines lines_;
  Dimacs result_;
  std::size_t header_line_ = 0;
  std::size_t trailer_line_ = 0;
  std::uint64_t promised_clauses_ = 0;
  /// Of the last literal, until a 0 follows it.
  std::size_t open_clause_line_ = 0;
};

}  // namespace

Dimacs read_dimacs(InputFile& file, std::size_t most_unpacked_bytes) {
  const std::optional<Bytes> text = decompressed(file.source(), most_unpacked_bytes);
  if (!text) return Reader(file).read();
  InputFile unpacked(Source{*text, file.source().name});
  return Reader(unpacked).read();
}

}  // namespace myelin::formats
