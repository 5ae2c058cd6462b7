#include "adppg/Plan/SpmdRegion.h"

#include "adppg/Analysis/Library.h"
#include "adppg/Analysis/Polynomial.h"
#include "adppg/Analysis/Uniformity.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg::plain {
namespace {

/// A pointer assignment, `To = From`.
struct PointerCopy {
  const Variable *To, *From;
};

/// Returns whether \p S only copies or declares pointers, and appends its
/// copies to \p Copies.
bool matchPointerCopies(const Stmt &S, std::vector<PointerCopy> &Copies) {
  auto AddCopy = [&](const Variable *To, const Expr &Value) {
    const Variable *From = loadedVariable(Value);
    Copies.push_back({To, From});
    return To && From && To->Of->isPointer() && From->Of->isPointer();
  };
  if (S.Is == Stmt::Kind::Declaration)
    return !S.Declared.empty() &&
           llvm::all_of(S.Declared, [&](const Variable *V) {
             return V->Initial ? AddCopy(V, *V->Initial) : V->Of->isPointer();
           });
  return S.Is == Stmt::Kind::Expression &&
         llvm::all_of(flatten(*S.Value, Operator::Comma), [&](const Expr *E) {
           return E->Is == Expr::Kind::Assign && E->Op == Operator::None &&
                  AddCopy(E->Operands[0]->Var, *E->Operands[1]);
         });
}

/// Returns whether \p E is an output call that prints only literals and
/// replicable scalars.
bool isScalarOutput(const Expr &E, const Facts &Info) {
  const Expr &Call = unconverted(E);
  std::optional<LibraryFunction> Library =
      Call.Callee ? describeLibrary(*Call.Callee) : std::nullopt;
  return Library && Library->Is == LibraryFunction::Kind::Output &&
         llvm::all_of(Call.Operands, [&](const Expr *Argument) {
           const Expr &Value = unconverted(*Argument);
           if (!Value.Of->isPointer())
             return isReplicable(Value, Info) && Info.isPure(Value);
           return Value.Of->Element->IsFile
                      ? loadedVariable(Value) != nullptr
                      : Value.Is == Expr::Kind::Address &&
                            Value.Operands[0]->Is == Expr::Kind::String;
         });
}

class RegionFinder {
public:
  RegionFinder(Context &Ctx, const Stmt &Root, const LoopTable &ParallelLoops)
      : Ctx(Ctx), ParallelLoops(ParallelLoops), Region{&Root} {}

  std::optional<SpmdRegion> findRegion() {
    const Stmt &Root = *Region.Root;
    Region.AssignedScalars = Ctx.Known.assignedBy(Root);
    forEachStmt(Root, [&](const Stmt &S) {
      Region.AssignedScalars.insert(S.Declared.begin(), S.Declared.end());
    });
    const auto *RootEntry = ParallelLoops.find(&Root);
    const Stmt *Hoisted = RootEntry == ParallelLoops.end()
                              ? &Root
                              : RootEntry->second.Parallel->HoistedLoop;
    Region.IsRepeated = Hoisted;
    if (Hoisted && Hoisted != &Root) {
      visitStmt(*Hoisted->Init);
      visitExpr(Hoisted->Value);
    }
    visitStmt(Root);
    if (IsValid && Region.IsRepeated)
      checkFootprints(*Hoisted);
    if (IsValid)
      formGroups();
    return IsValid ? std::optional(std::move(Region)) : std::nullopt;
  }

private:
  void addReads(const VariableSet &Variables) {
    for (const Variable *V : Variables) {
      Region.ReferencedScalars.insert(V);
      const Stmt *Declaration = Ctx.Known.declaration(*V);
      if (UniformScalars.contains(V) || isUniformConstant(*V, Ctx.Known))
        continue;
      if (!Declaration || !encloses(*Region.Root, *Declaration))
        Region.LiveIns.insert(V);
    }
  }

  void visitExpr(const Expr *E) {
    if (!E)
      return;
    IsValid &= isReplicable(*E, Ctx.Known);
    addReads(getReadVariables(*E));
    Region.ReferencedScalars.set_union(Ctx.Known.assignedBy(*E));
    UniformScalars.set_union(getMustAssignedVariables(*E));
  }

  void visitParallelLoop(const SpmdLoop &Loop) {
    const ParallelLoop &Parallel = *Loop.Parallel;
    const LoopForm &Form = Parallel.Form;
    Region.Loops.push_back(&Loop);
    IsValid &= Parallel.Loop == Region.Root ||
               (BranchDepth == 0 && !Parallel.HoistedLoop);
    if (!Form.First && Parallel.Loop->Init)
      visitStmt(*Parallel.Loop->Init);
    if (!Form.First)
      addReads(getReadVariables(*Parallel.Loop->Step));
    for (const Expr *E : {Form.First, Form.Bound, Form.Step.Amount})
      if (E && (Region.IsRepeated || isReplicable(*E, Ctx.Known)))
        visitExpr(E);
    addReads(Loop.LiveIns);
    Region.ReferencedScalars.insert(Form.Index);
    for (const Variable *V : llvm::make_first_range(Parallel.Iteration.Scalars))
      Region.ReferencedScalars.insert(V);
    for (const LoopResult &R : Parallel.Results)
      if (R.Kind != LoopResult::ResultKind::LastValue || R.Var == Form.Index)
        UniformScalars.insert(R.Var);
  }

  /// \p Copies may permute pointers, but must neither lose nor duplicate one.
  void visitPointerSwap(llvm::ArrayRef<PointerCopy> Copies) {
    llvm::DenseMap<const Variable *, const Variable *> OriginalOf;
    VariableSet Sources, FinalValues;
    for (auto [To, From] : Copies) {
      if (OriginalOf.try_emplace(From, From).second)
        Sources.insert(From);
      const Variable *Original = OriginalOf[From];
      OriginalOf[To] = Original;
    }
    for (const Variable *V : Sources)
      FinalValues.insert(OriginalOf[V]);
    IsValid &= FinalValues.size() == Sources.size();
    for (auto [To, From] : Copies)
      if (!Sources.contains(To))
        SwapTemporaries.insert(To);
    for (const Variable *V : Sources)
      mergeGroups(Sources.front(), V);
  }

  void visitSequence(llvm::ArrayRef<const Stmt *> Statements) {
    std::vector<PointerCopy> Copies;
    for (const Stmt *S : Statements) {
      std::vector<PointerCopy> NewCopies;
      if (matchPointerCopies(*S, NewCopies)) {
        llvm::append_range(Copies, NewCopies);
        continue;
      }
      visitPointerSwap(std::exchange(Copies, {}));
      if (S->Is == Stmt::Kind::Compound)
        visitSequence(S->Children);
      else
        visitSingleStmt(*S);
    }
    visitPointerSwap(Copies);
  }
  void visitStmt(const Stmt &S) { visitSequence({&S}); }

  void visitSequentialLoop(const Stmt &S) {
    if (S.Init)
      visitStmt(*S.Init);
    if (S.Is != Stmt::Kind::Do)
      visitExpr(S.Value);
    VariableSet SavedAssigned = UniformScalars;
    visitStmt(*S.Body);
    if (containsStmt(*S.Body, [](const Stmt &Inner) {
          return Inner.Is == Stmt::Kind::Continue;
        }))
      UniformScalars = SavedAssigned;
    visitExpr(S.Is == Stmt::Kind::Do ? S.Value : S.Step);
    UniformScalars = SavedAssigned;
  }

  void visitSingleStmt(const Stmt &S) {
    if (const auto *Entry = ParallelLoops.find(&S);
        Entry != ParallelLoops.end())
      return visitParallelLoop(Entry->second);
    if (S.isLoop()) {
      size_t LoopCountBefore = Region.Loops.size();
      visitSequentialLoop(S);
      if (&S != Region.Root && !runsOnce(S) &&
          Region.Loops.size() > LoopCountBefore)
        MaySkipLoop = true;
    } else if (S.Is == Stmt::Kind::If) {
      visitExpr(S.Value);
      ++BranchDepth;
      for (const Stmt *Branch : {S.Body, S.Else}) {
        VariableSet SavedAssigned = UniformScalars;
        if (Branch)
          visitStmt(*Branch);
        UniformScalars = SavedAssigned;
      }
      --BranchDepth;
    } else if (S.Is == Stmt::Kind::Declaration) {
      IsValid &= S.Bounds.empty();
      for (const Variable *V : S.Declared) {
        IsValid &= isReplicableType(*V->Of) &&
                   V->Stored == Variable::Storage::Automatic;
        visitExpr(V->Initial);
      }
    } else if (S.Is == Stmt::Kind::Expression &&
               isScalarOutput(*S.Value, Ctx.Known)) {
      Region.OutputStatements.push_back(&S);
    } else if (S.Is == Stmt::Kind::Expression) {
      visitExpr(S.Value);
    } else if (S.Is == Stmt::Kind::Break || S.Is == Stmt::Kind::Continue) {
      IsValid &= encloses(*Region.Root, *S.Target);
      MaySkipLoop = true;
    } else {
      IsValid &= S.Is == Stmt::Kind::Empty;
    }
  }

  /// Returns the variables that determine which rank accesses which elements in
  /// \p Loop.
  static VariableSet getFootprintParameters(const SpmdLoop &Loop,
                                            bool OnlyHeader) {
    const LoopForm &Form = Loop.Parallel->Form;
    VariableSet Parameters;
    for (const Expr *E : {Form.First, Form.Bound, Form.Step.Amount})
      Parameters.set_union(getReadVariables(*E));
    auto AddParameter = [&](const Term *T) {
      if (T->Is == Term::Kind::Entry && !OnlyHeader)
        Parameters.insert(T->Var);
    };
    for (const ArrayFootprint &Array : Loop.Arrays)
      for (const ElementSpan &Span : Array.Spans)
        Span.forEachTerm(AddParameter);
    if (Loop.Parallel->DependenceInfo.Pivot)
      forEachTerm(Loop.Parallel->DependenceInfo.Pivot, AddParameter);
    return Parameters;
  }

  /// Requires all footprints to be computable before the sequential loop \p
  /// Outer starts.
  void checkFootprints(const Stmt &Outer) {
    std::optional<LoopForm> Form = matchLoop(Outer, Ctx.Known);
    bool IsCounted = Form && Form->First && Ctx.Known.isPure(*Form->First) &&
                     !getReadVariables(*Form->First).contains(Form->Index) &&
                     !Form->HasOtherTests && !Form->HasOtherSteps &&
                     !MaySkipLoop;
    for (const SpmdLoop *Loop : Region.Loops) {
      const ParallelLoop &Parallel = *Loop->Parallel;
      if (!(IsValid &= Parallel.Form.First != nullptr))
        return;
      for (const std::string &Chunk : Parallel.Directive->Partition.Arguments)
        IsValid &= llvm::all_of(Chunk, llvm::isDigit) ||
                   !Ctx.File.isBefore(Region.Root->Range.First,
                                      Parallel.Directive->Begin);
      for (const ArrayFootprint &Array : Loop->Arrays)
        IsValid &= Array.AccessRole == Role::Plain &&
                   (Array.IsPointer ? !SwapTemporaries.contains(Array.Var)
                                    : Array.Var->Of->isAggregate());
      for (const Variable *V : getFootprintParameters(*Loop, false)) {
        if (!Region.AssignedScalars.contains(V))
          continue;
        IsValid &= IsCounted && V == Form->Index;
        Region.CounterLoop = &Outer;
        Region.CounterVariable = V;
        Region.VaryingLoops.push_back(Loop);
      }
      IsValid &= !Loop->HasNullTests || Region.Groups.empty();
    }
  }

  ArrayGroup &getOrCreateGroup(const Variable *V) {
    for (ArrayGroup &Group : Region.Groups)
      if (Group.Members.contains(V))
        return Group;
    ArrayGroup &NewGroup = Region.Groups.emplace_back();
    NewGroup.Members.insert(V);
    return NewGroup;
  }
  void mergeGroups(const Variable *A, const Variable *B) {
    VariableSet MembersOfB = getOrCreateGroup(B).Members;
    if (MembersOfB.contains(A))
      return;
    std::erase_if(Region.Groups, [&](const ArrayGroup &Group) {
      return Group.Members.contains(B);
    });
    getOrCreateGroup(A).Members.set_union(MembersOfB);
  }

  /// Returns whether \p A and \p B assign each index value to the same rank, on
  /// every execution.
  bool haveSamePartition(const SpmdLoop &A, const SpmdLoop &B) const {
    const LoopForm &FormA = A.Parallel->Form, &FormB = B.Parallel->Form;
    if (A.IsCyclic != B.IsCyclic)
      return false;
    if (A.IsCyclic)
      return FormA.ConstantStep && FormA.ConstantStep == FormB.ConstantStep &&
             A.Parallel->Directive->Partition.Arguments ==
                 B.Parallel->Directive->Partition.Arguments;
    return !getFootprintParameters(A, true).contains(Region.CounterVariable) &&
           A.Parallel->Iteration.Index->Operands ==
               B.Parallel->Iteration.Index->Operands;
  }

  /// Estimates whether both spans lie in their iteration's row. The generated
  /// code verifies it at run time.
  bool isLikelySameRow(const SpmdLoop &A, const ElementSpan &SpanA,
                       const SpmdLoop &B, const ElementSpan &SpanB) {
    Terms &Builder = Ctx.Make;
    const Term *Index = A.Parallel->Iteration.Index;
    auto SubstituteBegin = [&](const ElementSpan &Span, const Term *Old,
                               const Term *New) {
      return Builder.rewrite(
          Span.Begin, [&](const Term *T) { return T == Old ? New : nullptr; });
    };
    Polynomial RowStride(Builder.subtract(
        SubstituteBegin(SpanA, Index, Builder.add(Index, Builder.constant(1))),
        SpanA.Begin));
    Polynomial Distance(Builder.subtract(
        SubstituteBegin(SpanB, B.Parallel->Iteration.Index, Index),
        SpanA.Begin));
    if (RowStride.terms().size() != 1)
      return Distance.terms().empty();
    const auto &[Factors, Length] = *RowStride.terms().begin();
    return llvm::none_of(Distance.terms(), [&, &Factors = Factors,
                                            Length =
                                                Length](const auto &Monomial) {
      return llvm::any_of(Monomial.first,
                          [&](const Term *T) { return mentions(T, Index); }) ||
             (divide(Monomial.first, Factors) &&
              2 * std::abs(Monomial.second) > std::abs(Length));
    });
  }

  void selectDistribution(ArrayGroup &Group) {
    const SpmdLoop *Writer = nullptr;
    const ElementSpan *WrittenSpan = nullptr;
    for (auto [Loop, Array] : Group.Uses)
      for (const ElementSpan &Span : Array->Spans)
        if (Span.IsWritten && !WrittenSpan)
          std::tie(Writer, WrittenSpan) = std::pair(Loop, &Span);
    if (!WrittenSpan)
      return;
    Group.Layout = ArrayGroup::Distribution::Partitioned;
    for (auto [Loop, Array] : Group.Uses)
      for (const ElementSpan &Span : Array->Spans) {
        if (!Region.IsRepeated)
          continue;
        bool IsLocal = !Span.IsInvariant && haveSamePartition(*Writer, *Loop) &&
                       isLikelySameRow(*Writer, *WrittenSpan, *Loop, Span);
        bool DependsOnCounter = false;
        Span.forEachTerm([&](const Term *T) {
          DependsOnCounter |=
              T->Is == Term::Kind::Entry && T->Var == Region.CounterVariable;
        });
        if (Span.IsInvariant ? !DependsOnCounter : Span.IsWritten && !IsLocal)
          Group.Layout = ArrayGroup::Distribution::Replicated;
        if (!Span.IsInvariant && !IsLocal &&
            !llvm::is_contained(Group.HaloUses, Array))
          Group.HaloUses.push_back(Array);
      }
  }

  void formGroups() {
    for (const SpmdLoop *Loop : Region.Loops)
      for (const ArrayFootprint &Array : Loop->Arrays)
        getOrCreateGroup(Array.Var).Uses.emplace_back(Loop, &Array);
    for (ArrayGroup &Group : Region.Groups) {
      auto GetElementName = [](const ArrayFootprint *Array) {
        return Array->ElementType ? Array->ElementType->Spelling : "";
      };
      for (auto [Loop, Array] : Group.Uses)
        IsValid &=
            GetElementName(Array) == GetElementName(Group.Uses.front().second);
      for (const Variable *V : Group.Members)
        IsValid &= !SwapTemporaries.contains(V);
      selectDistribution(Group);
    }
    std::erase_if(Region.Groups,
                  [](const ArrayGroup &G) { return G.Uses.empty(); });
  }

  Context &Ctx;
  const LoopTable &ParallelLoops;
  SpmdRegion Region;
  bool IsValid = true;
  bool MaySkipLoop = false; ///< A parallel loop may not execute exactly once
                            ///< per outer iteration.
  unsigned BranchDepth = 0;
  /// The scalars that all ranks have assigned so far, and the temporaries of
  /// pointer swaps.
  VariableSet UniformScalars, SwapTemporaries;
};
} // namespace

std::optional<SpmdRegion> findSpmdRegion(Context &Ctx, const Stmt &Root,
                                         const LoopTable &Loops) {
  return RegionFinder(Ctx, Root, Loops).findRegion();
}

} // namespace adppg::plain
