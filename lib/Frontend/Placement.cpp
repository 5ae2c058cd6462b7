// Walks the statements and the directives together, in the order of the text.
#include "Placement.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace adppg::frontend {
namespace {

bool isLabel(const Stmt &S) {
  return S.Is == Stmt::Kind::Label || S.Is == Stmt::Kind::Case;
}

class Placer {
public:
  Placer(Source &File, const Program &Code, const DirectiveList &Found)
      : File(File), Next(Found.begin()), Last(Found.end()) {
    for (const Stmt &S : Code.Stmts)
      if (S.Parent)
        Nested[S.Parent].push_back(&S);
    for (const Function &F : Code.Functions)
      if (F.Body)
        Defined.push_back(&F);
    llvm::sort(Defined, [&](const Function *A, const Function *B) {
      return File.isBefore(A->Body->Range.First, B->Body->Range.First);
    });
    EndsLeft = llvm::count_if(
        Found, [](const Directive &D) { return D.Is == Directive::Kind::End; });
  }

  Placement place() {
    const char *Outside = "outside a function";
    for (const Function *F : Defined) {
      Current = F;
      rejectBefore(F->Body->Range.First, Outside);
      if (nextPrecedes(F->Body->Range.Last))
        walkInside(*F->Body);
    }
    while (Next != Last)
      reject(take(), Outside);
    while (!Open.empty())
      abandonInnermost();
    return std::move(Result);
  }

private:
  /// A scope's statements: those of a compound one, or one unbraced body.
  struct Sequence {
    /// The blocks of `#pragma DOALL` that wait for its next statement.
    std::vector<size_t> Waiting;
    unsigned Id = 0;
  };

  /// A BEGIN whose END is yet to come.
  struct OpenBlock {
    const Directive *Begin;
    unsigned SequenceId; ///< 0 if it is misplaced, and was reported.
    size_t Index;
  };

  void walkInside(const Stmt &S) {
    if (S.Is == Stmt::Kind::Compound) {
      Sequence Scope{{}, ++Sequences};
      for (const Stmt *Child : S.Children)
        walkStatement(*Child, Scope);
      readGap(S.Range.Last, Scope);
      leave(Scope);
      return;
    }
    const char *Inside = "inside an expression or a statement's header";
    const auto Found = Nested.find(&S);
    if (Found != Nested.end())
      for (const Stmt *Child : Found->second) {
        if (Child == S.Body || Child == S.Else ||
            llvm::is_contained(S.Children, Child)) {
          rejectBefore(tokenBefore(File, Child->Range.First), Inside);
          walkBody(*Child);
        } else {
          rejectBefore(Child->Range.First, Inside);
          walkInside(*Child);
        }
      }
    rejectBefore(S.Range.Last, Inside);
  }

  void walkBody(const Stmt &Body) {
    Sequence Scope{{}, ++Sequences};
    walkStatement(Body, Scope);
    // An END that follows is the enclosing scope's, unless this one needs it.
    while (isInnermost(Scope) &&
           nextPrecedes(tokenAfter(File, Body.Range.Last)) &&
           (Next->Is == Directive::Kind::End ||
            Next->Is == Directive::Kind::Distance))
      if (const Directive &D = take(); D.Is == Directive::Kind::End)
        close(D, Scope.Id);
      else
        Result.Blocks[Active.back()].Distances.push_back(&D);
    leave(Scope);
  }

  /// Labels open no scope, so a block may start or end between one and its
  /// statement. A block holds the outermost label that it covers.
  void walkStatement(const Stmt &Labelled, Sequence &Scope) {
    std::vector<std::pair<size_t, const Stmt *>> Starts;
    const size_t Enclosing = firstActiveIn(Scope);
    const Stmt *S = &Labelled;
    for (;; S = S->Body) {
      readGap(S->Range.First, Scope);
      for (const size_t Index :
           llvm::drop_begin(Active, std::min(Enclosing, Active.size())))
        if (!llvm::is_contained(llvm::make_first_range(Starts), Index))
          Starts.emplace_back(Index, S);
      if (!isLabel(*S))
        break;
    }
    for (const auto &[Index, Start] : Starts)
      if (llvm::is_contained(Active, Index))
        Result.Blocks[Index].Covered.Statements.push_back(Start);

    walkInside(*S);
    for (const size_t Index : std::exchange(Scope.Waiting, {}))
      llvm::erase(Active, Index);
    // What follows a macro's argument in the expansion was written before it.
    if (isInnermost(Scope) && Next != Last &&
        Next->Is == Directive::Kind::End &&
        followsInArgument(File, S->Range.Last, Next->Where))
      close(take(), Scope.Id);
  }

  /// Reads the directives that stand between two statements.
  void readGap(Position Until, Sequence &Scope) {
    std::vector<const Directive *> Distances;
    auto GiveToInnermost = [&] {
      llvm::append_range(Active.empty()
                             ? Result.DistancesWithoutBlock
                             : Result.Blocks[Active.back()].Distances,
                         std::exchange(Distances, {}));
    };
    while (nextPrecedes(Until)) {
      const Directive &D = take();
      if (D.Is == Directive::Kind::Distance) {
        Distances.push_back(&D);
      } else if (D.Is == Directive::Kind::End) {
        GiveToInnermost();
        rejectWaiting(Scope);
        close(D, Scope.Id);
      } else {
        open(D, Scope);
        GiveToInnermost();
      }
    }
    GiveToInnermost();
  }

  void open(const Directive &D, Sequence &Scope) {
    const size_t Index = Result.Blocks.size();
    Result.Blocks.push_back(
        {{.In = Current, .Begin = D.Where, .End = D.Where}, &D});
    SequenceOf.push_back(Scope.Id);
    Active.push_back(Index);
    if (D.Is == Directive::Kind::Doall)
      Scope.Waiting.push_back(Index);
    else
      Open.push_back({&D, Scope.Id, Index});
  }

  void close(const Directive &End, unsigned SequenceId) {
    // With too few ENDs to go round, the blocks of other scopes go without.
    if (llvm::is_contained(
            llvm::map_range(Open, [](OpenBlock B) { return B.SequenceId; }),
            SequenceId))
      while (Open.back().SequenceId != SequenceId && Open.size() > EndsLeft + 1)
        abandonInnermost();
    if (Open.empty())
      return error(End, "DOALL_END without a DOALL_BEGIN");

    const OpenBlock Closed = Open.back();
    Open.pop_back();
    if (Closed.SequenceId == 0)
      return;
    Result.Blocks[Closed.Index].Covered.End = End.Where;
    llvm::erase(Active, Closed.Index);
    if (Closed.SequenceId != SequenceId)
      File.report({DiagnosticKind::Error,
                   End.Where,
                   "DOALL_END is not in the scope of its DOALL_BEGIN",
                   {{Closed.Begin->Where, "the block begins here"}}});
  }

  void leave(Sequence &Scope) {
    rejectWaiting(Scope);
    Active.resize(firstActiveIn(Scope));
  }

  void rejectWaiting(Sequence &Scope) {
    for (const size_t Index : std::exchange(Scope.Waiting, {})) {
      error(*Result.Blocks[Index].Opening, "expected a statement after DOALL");
      llvm::erase(Active, Index);
    }
  }

  void abandonInnermost() {
    if (Open.back().SequenceId != 0)
      error(*Open.back().Begin, "DOALL_BEGIN is never closed by a DOALL_END");
    Open.pop_back();
  }

  void rejectBefore(Position Token, const char *Place) {
    while (nextPrecedes(Token))
      reject(take(), Place);
  }

  void reject(const Directive &D, const char *Place) {
    if (D.Is == Directive::Kind::End)
      return close(D, ++Sequences);
    if (D.Is == Directive::Kind::Begin)
      Open.push_back({&D, 0, 0});
    error(D, D.name() + " cannot appear " + Place);
  }

  size_t firstActiveIn(const Sequence &Scope) const {
    size_t First = Active.size();
    while (First > 0 && SequenceOf[Active[First - 1]] == Scope.Id)
      --First;
    return First;
  }

  bool isInnermost(const Sequence &Scope) const {
    return firstActiveIn(Scope) < Active.size();
  }

  bool nextPrecedes(Position Token) const {
    return Next != Last && precedes(File, Next->Where, Token);
  }

  const Directive &take() {
    EndsLeft -= Next->Is == Directive::Kind::End;
    return *Next++;
  }

  void error(const Directive &At, std::string Message) {
    File.report({DiagnosticKind::Error, At.Where, std::move(Message)});
  }

  Source &File;

  DirectiveList::const_iterator Next, Last;
  size_t EndsLeft = 0;
  /// The statements just below each one, those in its expressions included.
  llvm::DenseMap<const Stmt *, std::vector<const Stmt *>> Nested;
  std::vector<const Function *> Defined;

  const Function *Current = nullptr;
  unsigned Sequences = 0;
  std::vector<OpenBlock> Open; ///< Innermost last; their scopes may be over.
  std::vector<size_t> Active;  ///< The blocks that cover this place.
  std::vector<unsigned> SequenceOf; ///< Of each block.
  Placement Result;
};

} // namespace

Placement placeDirectives(Source &File, const Program &Code,
                          const DirectiveList &Found) {
  return Placer(File, Code, Found).place();
}

} // namespace adppg::frontend
