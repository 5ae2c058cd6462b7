// Compiles a footprint's text by recursive descent, with value numbering.
#include "FootprintProgram.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

namespace adppg::runtime {
namespace {

bool isDelimiter(char Character) {
  return std::string_view(" ()[],;:+-*/%<>=!&|^").find(Character) !=
         std::string_view::npos;
}

bool isWord(std::string_view Token) {
  return !Token.empty() && !isDelimiter(Token.front());
}

bool isNumber(std::string_view Token) {
  return !Token.empty() && Token.front() >= '0' && Token.front() <= '9';
}

/// Removes the first token from \p Text. Returns an empty one at the end.
std::string_view takeToken(std::string_view &Text) {
  Text.remove_prefix(std::min(Text.find_first_not_of(' '), Text.size()));
  std::size_t Length = 1;
  if (isWord(Text))
    Length = std::ranges::find_if(Text, isDelimiter) - Text.begin();
  else if (Text.size() > 1 && isDelimiter(Text[1]) && Text[1] != ' ' &&
           findFootprintOperation(Text.substr(0, 2)))
    Length = 2;
  std::string_view Token = Text.substr(0, Length);
  Text.remove_prefix(Token.size());
  return Token;
}

FootprintValue *getFootprintVariable(std::string_view Name) {
  // Never destroyed, since exit handlers may run loops.
  static auto *Variables = new std::map<std::string, FootprintValue>;
  return &(*Variables)[std::string(Name)];
}

class FootprintParser {
public:
  FootprintParser(std::string_view Text, FootprintProgram &Program)
      : Remaining(Text), Program(Program) {
    advanceToken();
  }

  void parseProgram() {
    while (!Token.empty()) {
      Program.Result = parseStatement();
      if (!Token.empty())
        expectToken(";");
    }
  }

private:
  using Operand = const FootprintValue *;

  [[noreturn]] void reportSyntaxError() const {
    std::fprintf(stderr,
                 "adppg: syntax error at offset %zu of footprint '%s'\n",
                 Program.Text.size() - Remaining.size(), Program.Text.c_str());
    std::abort();
  }

  /// Returns the current token, and moves to the next.
  std::string_view advanceToken() {
    return std::exchange(Token, takeToken(Remaining));
  }

  bool consumeToken(std::string_view Expected) {
    if (Token != Expected)
      return false;
    advanceToken();
    return true;
  }

  void expectToken(std::string_view Expected) {
    if (!consumeToken(Expected))
      reportSyntaxError();
  }

  std::string_view takeWord() {
    if (!isWord(Token))
      reportSyntaxError();
    return advanceToken();
  }

  Operand getConstant(Integer Number) {
    Operand &Constant = Constants[Number];
    if (!Constant)
      Constant = &Program.Temporaries.emplace_back(FootprintValue{Number});
    return Constant;
  }

  /// An omitted operand is 1: the default count, step and condition.
  Operand addInstruction(std::string_view Name, FootprintOperands Operands,
                         FootprintValue *Destination = nullptr) {
    const FootprintOperation *Operation = findFootprintOperation(Name);
    if (!Operation)
      reportSyntaxError();
    std::ranges::replace(Operands, nullptr, getConstant(1));
    Operand &Result = Results[{Operation, Operands}];
    if (!Result || !Operation->IsPure) {
      if (!Destination)
        Destination = &Program.Temporaries.emplace_back();
      Program.Instructions.push_back({Operation, Operands, Destination});
      Result = Destination;
    }
    return Result;
  }

  /// Returns the value of an expression statement, or else null.
  Operand parseStatement() {
    std::string_view Lookahead = Remaining;
    std::string_view SecondToken = takeToken(Lookahead);
    if (!isWord(Token) || !(SecondToken == "=" || isWord(SecondToken)))
      return parseExpression();
    std::string_view FirstWord = takeWord();
    if (consumeToken("=")) {
      addInstruction("=", {parseExpression()}, getFootprintVariable(FirstWord));
    } else if (FirstWord == "given") {
      do
        Program.Parameters.push_back(getFootprintVariable(takeWord()));
      while (consumeToken(","));
    } else {
      addInstruction(FirstWord,
                     {parseExpression(),
                      consumeToken("if") ? parseExpression() : nullptr});
    }
    return nullptr;
  }

  Operand parseExpression(int MinPrecedence = 1) {
    Operand Left = parsePrimary();
    if (consumeToken("[")) {
      Left = addInstruction("subscript",
                            {Left, parseExpression(),
                             consumeToken(":") ? parseExpression() : nullptr});
      expectToken("]");
    }
    for (;;) {
      const FootprintOperation *Infix = findFootprintOperation(Token);
      if (!Infix || Infix->Precedence < MinPrecedence)
        return Left;
      advanceToken();
      Left = addInstruction(Infix->Name,
                            {Left, parseExpression(Infix->Precedence + 1)});
    }
  }

  Operand parsePrimary() {
    if (consumeToken("(")) {
      Operand Inner = parseExpression();
      expectToken(")");
      return Inner;
    }
    if (Token == "-" || isNumber(Token))
      return parseNumber();
    std::string_view Name = takeWord();
    if (!consumeToken("("))
      return getFootprintVariable(Name);
    FootprintOperands Operands{};
    for (std::size_t Count = 0; !consumeToken(")"); ++Count) {
      if (Count == Operands.size() || (Count > 0 && !consumeToken(",")))
        reportSyntaxError();
      Operands[Count] = parseExpression();
    }
    return addInstruction(Name, Operands);
  }

  Operand parseNumber() {
    const char *Begin = Token.data();
    consumeToken("-");
    std::string_view Digits = takeWord();
    const char *End = Digits.data() + Digits.size();
    Integer Number = 0;
    if (std::from_chars(Begin, End, Number) !=
        std::from_chars_result{End, std::errc()})
      reportSyntaxError();
    return getConstant(Number);
  }

  /// The current token, and the text after it.
  std::string_view Token, Remaining;
  FootprintProgram &Program;
  std::map<Integer, Operand> Constants;
  std::map<std::pair<const FootprintOperation *, FootprintOperands>, Operand>
      Results;
};

} // namespace

void parseFootprint(std::string_view Text, FootprintProgram &Program) {
  Program.Text = Text;
  FootprintParser(Text, Program).parseProgram();
}

} // namespace adppg::runtime
