#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "myelin/error.hpp"
#include "myelin/oracle/inputs.hpp"
#include "support/catch.hpp"

namespace {

using myelin::sanitize_diagnostic;

void check_changes(std::initializer_list<std::pair<std::string, std::string>> rows) {
  for (const auto& [text, clean] : rows) {
    CAPTURE(text);
    CHECK(sanitize_diagnostic(text) == clean);
    CHECK(sanitize_diagnostic(clean) == clean);
  }
}

void check_stays(std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) CHECK(sanitize_diagnostic(text) == text);
}

std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += piece;
  return text;
}

}  // namespace

TEST_CASE("words are rejoined with single spaces, but quoted runs stay whole") {
  check_changes({
      {"", ""},
      {" \t\n", ""},
      {"  a \t b\r\nc ", "a b c"},
      {"say  \"a   b\"  and  'c   d'", "say \"a   b\" and 'c   d'"},
      {"can't   and  won't", "can't and won't"},
      {"an \"open   quote", "an \"open quote"},
      {"load lib=/opt/a.so token=abc, retry", "load lib=<path> token=<redacted>, retry"},
  });
}

TEST_CASE("absolute paths and key folders are replaced") {
  check_changes({
      {"/opt/a.so", "<path>"},
      {R"(\\server\share\a.dll)", "<path>"},
      {R"(C:\Users\ann\a.dll)", "<path>"},
      {"d:/work/a.dll", "<path>"},
      {"~/.ssh/id_rsa", "<path>"},
      {"home/ann/.AWS/credentials", "<path>"},
      {"/home/ann's/f(1).npy", "<path>"},
      {"lib:/opt/a.so", "lib:<path>"},
      {R"(lib=C:\a.dll)", "lib=<path>"},
      {"key=~/.ssh/id_rsa", "key=<path>"},
      {"PATH=/bin:/usr/bin", "PATH=<path>"},
      {R"({"lib":"/opt/a.so","n":3})", R"({"lib":"<path>","n":3})"},
      {R"({"lib": "C:\\a b\\c.dll"})", R"({"lib": "<path>"})"},
      {"/a,/b;/c", "<path>,<path>;<path>"},
  });
}

TEST_CASE("a path keeps its brackets, quotes and closing punctuation") {
  check_changes({
      {"/opt/a.so: no such file", "<path>: no such file"},
      {"cannot open /opt/a.so.", "cannot open <path>."},
      {"(/a) [/b] {/c} </d>", "(<path>) [<path>] {<path>} <<path>>"},
      {"'/my files/a, b.npy'!", "'<path>'!"},
      {"\"/my files/a\" `/my files/b`", "\"<path>\" `<path>`"},
      {"can't open '/my files/a', it isn't there", "can't open '<path>', it isn't there"},
      {"\"cannot open /opt/a.so: gone\"", "\"cannot open <path>: gone\""},
      {"\"/never/closed", "\"<path>"},
  });
}

TEST_CASE("a path inside a word is replaced") {
  check_changes({
      {"open(/etc/passwd)", "open(<path>)"},
      {"open(/etc/passwd)=-1", "open(<path>)=-1"},
      {"dlopen(\"/my libs/a.so\",2)", "dlopen(\"<path>\",2)"},
      {"rename(/a,/b):ENOENT", "rename(<path>,<path>):ENOENT"},
      {R"(open(C:\a.dll))", "open(<path>)"},
      {"libs[/opt/a.so]", "libs[<path>]"},
      {"a=b=/c", "a=b=<path>"},
      {"-I/usr/include 2>/var/log/a", "-I<path> 2><path>"},
      {"file:///home/ann/a", "file:<path>"},
  });
}

TEST_CASE("relative paths and prose stay") {
  check_stays({"weights/w.gguf",
               "./a.npy ../b.npy ~/c.npy",
               R"(dir\a.dll)",
               "N/A",
               "1/2",
               "a / b",
               "read/write",
               "(a+b)/2",
               "split at '/'",
               "12 GB/s",
               "a: b",
               "K=131, M=3; N=1",
               "x has 3 elements, but needs 4.",
               "tensor 'token_embd.weight' is missing",
               "task-1 has 512 tokens left",
               "the tokenizer failed",
               "basic block 3",
               "bad token, retry",
               "no such token.",
               "(token=)",
               "token:",
               "größe/maß ≤ 3"});
}

TEST_CASE("every secret key is caught in every form") {
  for (const std::string key : {"token", "HF_TOKEN", "db-password", "clientSecret", "credential",
                                "Authorization", "x-api-key", "access_key", "SECRET-KEY",
                                "my_secret_value", "my_api_key_2", "AWS_ACCESS_KEY_ID"}) {
    check_changes({
        {key + "=abc next", key + "=<redacted> next"},
        {key + ":abc next", key + ":<redacted> next"},
        {key + ": abc next", key + ": <redacted> next"},
        {key + " = abc next", key + " = <redacted> next"},
        {key + " abc next", key + " <redacted> next"},
        {"--" + key + " abc next", "--" + key + " <redacted> next"},
        {"{\"" + key + R"(":"abc","n":1})", "{\"" + key + R"(":"<redacted>","n":1})"},
        {"{\"" + key + R"(" : 123})", "{\"" + key + R"(" : <redacted>})"},
    });
  }
  check_stays({"key=abc", "tokens=3", "secretary=ann", "api_keys=2", "password_length=8"});
}

TEST_CASE("all of a secret goes, and nothing else") {
  check_changes({
      {"token=a,b=c;password=d", "token=<redacted>,b=c;password=<redacted>"},
      {"login(password=abc).", "login(password=<redacted>)."},
      {"password=a)b:c=d'e==", "password=<redacted>"},
      {"password='a b, c' next", "password='<redacted>' next"},
      {R"(password="a\" b" next)", R"(password="<redacted>" next)"},
      {R"(password=a"b c"d next)", "password=<redacted> next"},
      {"token=/run/keys/a", "token=<redacted>"},
      {"token => abc", "token => <redacted>"},
      {R"({"token": ["a", "b"], "n": 1})", R"({"token": [<redacted>], "n": 1})"},
      {"get?n=1&token=abc", "get?n=1&token=<redacted>"},
      {"ran \"tool --token abc\" twice", "ran \"tool --token <redacted>\" twice"},
      {"secret token: abc", "secret <redacted>: <redacted>"},
      {"--password mysecret next", "--password <redacted> next"},
      {"password=basic next", "password=<redacted> next"},
  });
}

TEST_CASE("an authorization scheme stays") {
  check_changes({
      {"Authorization: Bearer abc.def next", "Authorization: Bearer <redacted> next"},
      {"authorization:BASIC  YWJj==, next", "authorization:BASIC <redacted>, next"},
      {R"({"Authorization": "Bearer abc"})", R"({"Authorization": "Bearer <redacted>"})"},
      {"-H 'Authorization: Bearer abc'", "-H 'Authorization: Bearer <redacted>'"},
      {"Authorization: Bearerabc", "Authorization: <redacted>"},
  });
}

TEST_CASE("sanitizing twice changes nothing more") {
  constexpr std::array kPieces = {
      " ", " ",  "  ", "\"", "'",  "`",     "(",      ")",      "[",          "]",
      "{", "}",  "<",  ">",  "=",  ":",     ",",      ";",      ".",          "!",
      "/", "\\", "a",  "C",  "-I", "token", "Bearer", "/.ssh/", "<redacted>", "Authorization"};
  myelin::oracle::Random random(1);
  for (int round = 0; round < 50000; ++round) {
    std::string text;
    for (auto left = random.below(14); left > 0; --left) {
      text += kPieces.at(random.below(kPieces.size()));
    }
    const std::string clean = sanitize_diagnostic(text);
    if (sanitize_diagnostic(clean) != clean) FAIL("a second pass changes the result for: " << text);
  }
  SUCCEED();
}

// A pass that rescanned, or recursed for each piece, would not get through these.
TEST_CASE("megabytes of unclosed quotes and brackets are sanitized") {
  constexpr std::size_t kTimes = 200000;
  for (const std::string_view piece : {"('a", "(", "a=", "\\\"", "(/)", "'.a"}) {
    const std::string text = repeated(piece, kTimes);
    CAPTURE(piece);
    CHECK((sanitize_diagnostic(text + " /a") == text + " <path>"));
  }
  CHECK(sanitize_diagnostic(repeated("token=[", kTimes)) == "token=<redacted>");
}
