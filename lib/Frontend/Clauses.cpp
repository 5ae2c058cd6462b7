// The meaning of P= and of DISTANCE.
#include "Clauses.h"

#include "adppg/Dialect/Dialect.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/Builtins.h"
#include "llvm/ADT/StringExtras.h"

using clang::Token;
using llvm::dyn_cast;
using llvm::isa;

namespace adppg::frontend {
namespace {

struct Form {
  llvm::StringRef Name;
  size_t Arguments;
  Policy::Kind Is;
  llvm::StringRef Usage;
};

constexpr Form Forms[] = {{"BLK", 0, Policy::Kind::Block, "BLK"},
                          {"CYC", 0, Policy::Kind::Cyclic, "CYC"},
                          {"CYC", 1, Policy::Kind::Cyclic, "CYC(k)"},
                          {"SS", 0, Policy::Kind::SelfScheduled, "SS"},
                          {"CSS", 1, Policy::Kind::Chunked, "CSS(k)"},
                          {"GSS", 0, Policy::Kind::Guided, "GSS"},
                          {"FSS", 0, Policy::Kind::Factoring, "FSS"},
                          {"TSS", 0, Policy::Kind::Trapezoid, "TSS"},
                          {"TSS", 2, Policy::Kind::Trapezoid, "TSS(f,l)"}};

/// Writes a C expression as C++ that has no side effect. It prints the tree,
/// not the text, so nothing else that a comment holds can reach the output.
class ChunkSizePrinter : public clang::PrinterHelper {
public:
  explicit ChunkSizePrinter(const Source &File)
      : File(File), Context(File.context()),
        Style(Context.getPrintingPolicy()) {
    Style.Bool = true;
  }

  bool Assigns = false, HasName = false;
  const clang::Stmt *Unprintable = nullptr;

  void print(const clang::Expr &E, llvm::raw_ostream &Out) {
    E.printPretty(Out, this, Style);
  }

  bool handledStmt(clang::Stmt *S, llvm::raw_ostream &Out) override {
    const auto *E = llvm::cast<clang::Expr>(S);
    if (isa<clang::IntegerLiteral, clang::FloatingLiteral,
            clang::ImplicitCastExpr, clang::ParenExpr>(E))
      return false;
    if (const std::optional<llvm::APSInt> Value =
            E->getIntegerConstantExpr(Context)) {
      Out << (Value->isNegative() ? "(" : "") << *Value
          << (Value->isNegative() ? ")" : "");
    } else if (const auto *Name = dyn_cast<clang::DeclRefExpr>(E)) {
      HasName = true;
      Out << cxxName(File, Name->getDecl()->getName());
    } else if (const auto *Member = dyn_cast<clang::MemberExpr>(E)) {
      printMember(*Member, Out);
    } else if (const auto *Cast = dyn_cast<clang::CStyleCastExpr>(E);
               Cast &&
               isa<clang::BuiltinType>(E->getType().getCanonicalType())) {
      Out << '(' << E->getType().getCanonicalType().getAsString(Style) << ')';
      print(*Cast->getSubExpr(), Out);
    } else if (isPlain(*E)) {
      return false;
    } else {
      Unprintable = S;
    }
    return true;
  }

private:
  void printMember(const clang::MemberExpr &Member, llvm::raw_ostream &Out) {
    // An anonymous record lends its members to the one that holds it.
    const clang::MemberExpr *Written = &Member;
    for (const clang::MemberExpr *Outer = nullptr;
         (Outer = dyn_cast<clang::MemberExpr>(Written->getBase())) &&
         Outer->getMemberDecl()->getName().empty();)
      Written = Outer;
    print(*Written->getBase(), Out);
    Out << (Written->isArrow() ? "->" : ".")
        << cxxName(File, Member.getMemberDecl()->getName());
  }

  /// Whether Clang's own printing is C++ without a side effect.
  bool isPlain(const clang::Expr &E) {
    if (const auto *Unary = dyn_cast<clang::UnaryOperator>(&E))
      Assigns |= Unary->isIncrementDecrementOp();
    if (const auto *Binary = dyn_cast<clang::BinaryOperator>(&E))
      Assigns |= Binary->isAssignmentOp();
    if (const auto *Call = dyn_cast<clang::CallExpr>(&E)) {
      const unsigned Id = Call->getBuiltinCallee();
      return !Call->HasSideEffects(Context) ||
             (Id != 0 &&
              Context.BuiltinInfo.isConstWithoutErrnoAndExceptions(Id));
    }
    return isa<clang::UnaryOperator, clang::BinaryOperator,
               clang::AbstractConditionalOperator, clang::ArraySubscriptExpr>(
        E);
  }

  const Source &File;
  const clang::ASTContext &Context;
  clang::PrintingPolicy Style;
};

/// How many subscripts lead to an element. None fit a `void *` or a function.
size_t dimensionsOf(const Type *Of) {
  size_t Dimensions = 0;
  for (; Of->isArray() || Of->isPointer(); Of = Of->Element)
    if (Of->Element->Is != Type::Kind::Function &&
        (Of->Element->Is != Type::Kind::Void || Dimensions == 0))
      ++Dimensions;
  return Dimensions;
}

std::string nameOf(const Term &Written) {
  return Written.Name.getIdentifierInfo()->getName().str();
}

/// What \p Read gives, without the messages that it would print.
template <class Reader> auto quietly(const Source &File, Reader Read) {
  clang::DiagnosticsEngine &Messages = File.context().getDiagnostics();
  const bool WasSilent = Messages.getSuppressAllDiagnostics();
  Messages.setSuppressAllDiagnostics(true);
  const auto Result = Read();
  Messages.setSuppressAllDiagnostics(WasSilent);
  return Result;
}

} // namespace

bool ClauseReader::isProse(const Directive &Found) {
  if (!Found.InComment || Found.Is != Directive::Kind::Distance)
    return false;
  return !llvm::all_of(Found.Terms, [&](const Term &Written) {
    return quietly(File,
                   [&] { return readOffsets(Written, Found).has_value(); });
  });
}

std::optional<std::string>
ClauseReader::readOptional(llvm::ArrayRef<Token> Written, Position Where) {
  const clang::Expr *Value =
      quietly(File, [&] { return Names.parse(Written, Where); });
  if (!Value || !Value->getType()->isIntegerType())
    return std::nullopt;
  if (clang::Expr::EvalResult Result;
      Value->EvaluateAsInt(Result, File.context()))
    return llvm::toString(Result.Val.getInt(), 10);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  ChunkSizePrinter Printer(File);
  Printer.print(*Value, Out);
  if (Printer.Assigns || Printer.Unprintable || !Printer.HasName)
    return std::nullopt;
  return Text;
}

const Variable *ClauseReader::findVariable(llvm::ArrayRef<Token> Written,
                                           Position Where) {
  if (Written.empty() || Written.front().isNot(clang::tok::identifier))
    return nullptr;
  const auto *Declared = llvm::dyn_cast_if_present<clang::VarDecl>(
      Names.lookUp(*Written.front().getIdentifierInfo(), Where));
  return Declared ? &Lowered.variable(*Declared) : nullptr;
}

Policy ClauseReader::readPolicy(const Directive &Opening) {
  if (Opening.Terms.empty())
    return {};
  const Term &Written = Opening.Terms.front();
  const TokenList List = Written.Parenthesized.value_or(TokenList());
  const std::vector<llvm::ArrayRef<Token>> Arguments = splitArguments(List);

  std::vector<llvm::StringRef> Known, SameName;
  for (const Form &Candidate : Forms) {
    Known.push_back(Candidate.Usage);
    if (!Candidate.Name.equals_insensitive(nameOf(Written)))
      continue;
    SameName.push_back(Candidate.Usage);
    if (Candidate.Arguments != Arguments.size() ||
        (Written.Parenthesized && Arguments.empty()))
      continue;
    Policy Stated{Candidate.Is, true};
    for (const llvm::ArrayRef<Token> Argument : Arguments)
      Stated.Arguments.push_back(readChunkSize(Argument, Opening));
    return Stated;
  }
  error(Written.Name, SameName.empty()
                          ? "unknown partition '" + nameOf(Written) +
                                "'; expected one of " + llvm::join(Known, ", ")
                          : "wrong number of arguments; expected " +
                                llvm::join(SameName, " or "));
  return {};
}

std::string ClauseReader::readChunkSize(llvm::ArrayRef<Token> Written,
                                        const Directive &Opening) {
  // Any size gives the same answer, so this one stands in for an unusable one.
  std::string Smallest = "1";
  const clang::Expr *Size = Names.parse(Written, Opening.Where);
  if (!Size)
    return Smallest;
  if (!Size->getType()->isIntegerType()) {
    error(Written.front(), "chunk size must be an integer, not '" +
                               Size->getType().getAsString() + "'");
    return Smallest;
  }
  if (clang::Expr::EvalResult Result;
      Size->EvaluateAsInt(Result, File.context())) {
    const llvm::APSInt &Value = Result.Val.getInt();
    const std::string Digits = llvm::toString(Value, 10);
    if (!Value.isStrictlyPositive())
      error(Written.front(), "chunk size must be positive, but is " + Digits);
    else if (!Value.isRepresentableByInt64())
      error(Written.front(), "chunk size " + Digits + " is too large");
    return Digits;
  }

  std::string Text;
  llvm::raw_string_ostream Out(Text);
  ChunkSizePrinter Printer(File);
  Printer.print(*Size, Out);
  if (Printer.Assigns)
    error(Written.front(), "chunk size must not have a side effect");
  else if (Printer.Unprintable)
    File.report({DiagnosticKind::Unsupported,
                 positionOf(Printer.Unprintable->getBeginLoc()),
                 std::string("chunk size is treated as 1: ") +
                     (isa<clang::CallExpr>(Printer.Unprintable)
                          ? "this call may have a side effect"
                          : "this cannot be evaluated in a directive") +
                     "; keep its value in a variable"});
  else if (!Printer.HasName)
    error(Written.front(), "chunk size has no defined value");
  else
    return Text;
  return Smallest;
}

void ClauseReader::readDistances(const Directive &Found, Block &Within) {
  for (const Term &Written : Found.Terms) {
    const Variable *Array = readArray(Written, Found, Within);
    const std::optional<std::vector<int64_t>> Offsets =
        readOffsets(Written, Found);
    if (!Array || !Offsets)
      continue;
    // A flat array has the dimensions that the analysis recovers.
    const size_t Dimensions = dimensionsOf(Array->Of);
    if (Dimensions > 1 && Dimensions != Offsets->size())
      error(Written.Name, "'" + Array->Name + "' has " +
                              std::to_string(Dimensions) +
                              " dimensions, but DISTANCE gives " +
                              std::to_string(Offsets->size()));
    else
      Within.Distances.push_back(
          {Array, *Offsets, positionOf(Written.Name.getLocation())});
  }
}

std::optional<std::vector<int64_t>>
ClauseReader::readOffsets(const Term &Written, const Directive &Found) {
  std::vector<llvm::ArrayRef<Token>> Arguments =
      splitArguments(*Written.Parenthesized);
  if (Arguments.empty())
    Arguments.emplace_back();
  std::vector<int64_t> Offsets;
  for (const llvm::ArrayRef<Token> Argument : Arguments) {
    const clang::Expr *Offset = Names.parse(Argument, Found.Where);
    if (!Offset)
      return std::nullopt;
    clang::Expr::EvalResult Result;
    if (!Offset->EvaluateAsInt(Result, File.context()) ||
        !Result.Val.getInt().isRepresentableByInt64()) {
      error(Argument.front(), "offset must be an integer constant");
      return std::nullopt;
    }
    Offsets.push_back(Result.Val.getInt().getExtValue());
  }
  return Offsets;
}

const Variable *ClauseReader::readArray(const Term &Written,
                                        const Directive &Found,
                                        const Block &Within) {
  clang::IdentifierInfo &Name = *Written.Name.getIdentifierInfo();
  const clang::NamedDecl *Named = Names.lookUp(Name, Found.Where);
  if (!Named)
    Named = Names.declaredIn(Name, Within);
  if (!Named) {
    error(Written.Name,
          "DISTANCE names '" + nameOf(Written) + "', which is not declared");
    return nullptr;
  }
  if (const auto *Declared = dyn_cast<clang::VarDecl>(Named))
    if (const Variable &Array = Lowered.variable(*Declared);
        dimensionsOf(Array.Of) > 0)
      return &Array;
  error(Written.Name, "DISTANCE names '" + nameOf(Written) +
                          "', which is not an array or a pointer");
  return nullptr;
}

void ClauseReader::error(const Token &At, std::string Message) {
  File.report({DiagnosticKind::Error, positionOf(At.getLocation()),
               std::move(Message)});
}

} // namespace adppg::frontend
