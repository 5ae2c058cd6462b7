#include "adppg/Program/CallGraph.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace adppg {
namespace {

bool isRepeatedLoop(const Stmt &S) { return S.isLoop() && !runsOnce(S); }

/// The number of iterations of the nest \p S, assuming that an index starts at
/// zero. It is infinite unless each bound is a positive constant.
double estimateNestSize(const Stmt &S) {
  double InnerSize = 0;
  forEachChild(
      S, [&](const Stmt &Child) { InnerSize += estimateNestSize(Child); });
  if (!isRepeatedLoop(S))
    return InnerSize;
  const Expr *Bound = S.Value && (S.Value->Op == Operator::Less ||
                                  S.Value->Op == Operator::LessEqual)
                          ? &unconverted(*S.Value->Operands[1])
                          : nullptr;
  if (!Bound || Bound->Is != Expr::Kind::Integer || Bound->Value <= 0)
    return std::numeric_limits<double>::infinity();
  return static_cast<double>(Bound->Value) * std::max(InnerSize, 1.0);
}

/// An integer as wide as a pointer may be an address, unless it is a constant.
bool mayBeAddress(const Expr &E) {
  const Expr &Value = stripExactConversions(E);
  if (Value.Is == Expr::Kind::Integer ||
      (Value.Is == Expr::Kind::Address &&
       Value.Operands[0]->Is == Expr::Kind::String))
    return false;
  return Value.Of->HoldsPointer || (Value.Of->Is != Type::Kind::Floating &&
                                    Value.Of->Size >= int64_t{sizeof(void *)});
}

bool mayShareData(const Expr &Call) {
  return Call.Is != Expr::Kind::Call || Call.Callee->Pure ||
         Call.Callee->Const || Call.Of->HoldsPointer ||
         llvm::any_of(Call.Operands,
                      [](const Expr *E) { return mayBeAddress(*E); });
}

class FunctionSummarizer {
public:
  FunctionSummarizer(const llvm::DenseSet<const Stmt *> &BlockStmts,
                     bool Optimizes)
      : BlockStmts(BlockStmts), Optimizes(Optimizes) {}

  FunctionSummary summarize(const Function &F) && {
    Summary = {F.Name, F.Parameters.size(), F.External};
    visitStmt(*F.Body, /*Loop=*/-1, /*IsInBlock=*/false);
    Summary.Calls = {Calls.begin(), Calls.end()};
    return std::move(Summary);
  }

private:
  void visitStmt(const Stmt &S, int64_t Loop, bool IsInBlock) {
    if (BlockStmts.contains(&S)) {
      Summary.HasBlock = IsInBlock = true;
      if (Loop >= 0)
        Summary.Loops[Loop].ContainsBlock = true;
    }
    if (isRepeatedLoop(S) && !IsInBlock) {
      Summary.Loops.push_back(
          {.Parent = Loop, .IsCandidate = Optimizes && isUnmarkedCandidate(S)});
      Loop = std::ssize(Summary.Loops) - 1;
    }
    forEachOwnExpr(S, [&](const Expr &E) { visitExpr(E, Loop, IsInBlock); });
    forEachChild(S,
                 [&](const Stmt &Child) { visitStmt(Child, Loop, IsInBlock); });
  }

  /// A function that is only named counts as called: it may be a callback.
  void visitExpr(const Expr &E, int64_t Loop, bool IsInBlock) {
    if (E.Callee)
      Calls.insert({E.Callee->Name, 0, Loop, IsInBlock, E.Callee->FromLibrary,
                    mayShareData(E)});
    else if (E.Is == Expr::Kind::Call)
      Calls.insert({"", E.Operands.size() - 1, Loop, IsInBlock});
    for (const Expr *Operand : E.Operands)
      visitExpr(*Operand, Loop, IsInBlock);
    if (E.Body)
      visitStmt(*E.Body, Loop, IsInBlock);
  }

  const llvm::DenseSet<const Stmt *> &BlockStmts;
  bool Optimizes;
  FunctionSummary Summary;
  std::set<CallSummary> Calls;
};

} // namespace

bool FileSummary::hasBlocks() const {
  return llvm::any_of(Functions, std::mem_fn(&FunctionSummary::HasBlock));
}

bool isUnmarkedCandidate(const Stmt &Loop) {
  constexpr double MinNestSize = 4096;
  if (Loop.Is != Stmt::Kind::For || !Loop.Value || !Loop.Step ||
      estimateNestSize(Loop) < MinNestSize)
    return false;
  bool StoresToMemory = false;
  forEachExpr(*Loop.Body, [&](const Expr &E) {
    StoresToMemory |=
        (E.Is == Expr::Kind::Assign && !E.Operands[0]->Var) ||
        (E.Is == Expr::Kind::Call && E.Callee && !E.Callee->FromLibrary);
  });
  return StoresToMemory && !containsStmt(*Loop.Body, [&](const Stmt &S) {
           return S.Is == Stmt::Kind::Return || S.Is == Stmt::Kind::Goto ||
                  (S.Is == Stmt::Kind::Break && S.Target == &Loop);
         });
}

FileSummary summarizeFile(const Program &Code, bool Optimizes) {
  llvm::DenseSet<const Stmt *> BlockStmts;
  for (const Block &B : Code.Blocks)
    BlockStmts.insert(B.Statements.begin(), B.Statements.end());
  FileSummary Summary;
  for (const Function &F : Code.Functions)
    if (F.Body)
      Summary.Functions.push_back(
          FunctionSummarizer(BlockStmts, Optimizes).summarize(F));
  std::set<std::string> AddressTaken;
  for (const Expr &E : Code.Exprs) {
    if (E.Is == Expr::Kind::Function)
      AddressTaken.insert(E.Callee->Name);
    Summary.ConvertsIntegersToPointers |=
        E.Is == Expr::Kind::Convert && E.Of->isPointer() &&
        E.Operands[0]->Of->isInteger() &&
        E.Operands[0]->Is != Expr::Kind::Integer;
  }
  Summary.AddressTakenFunctions = {AddressTaken.begin(), AddressTaken.end()};
  return Summary;
}

} // namespace adppg
