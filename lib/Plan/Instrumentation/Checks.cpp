// Selects what a --check build instruments: every access that could make a
// normal build fall back to sequential execution.
#include "Plan/Passes.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Analysis/Polynomial.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using WriteKind = InstrumentedAccess::WriteKind;

/// Whether C's aliasing rules allow an object of one type to be accessed as the
/// other.
bool mayAlias(const Type *A, const Type *B) {
  auto AliasesAnyType = [](const Type *T) {
    return !T || T->Size == 1 || T->isAggregate() || T->Is == Type::Kind::Other;
  };
  if (AliasesAnyType(A) || AliasesAnyType(B))
    return true;
  if (A->isInteger() || B->isInteger())
    return A->isInteger() == B->isInteger() && A->Size == B->Size;
  return A->isPointer() == B->isPointer();
}

bool mayOverlap(const Context &C, const Access &Write, const Access &Other) {
  if (familyOf(Write.Base) == familyOf(Other.Base))
    return true;
  if (Other.Base->Is == Term::Kind::Address &&
      (Write.Base->Is == Term::Kind::Address ||
       C.Known.isNeverWritten(*Other.Base->Var)))
    return false;
  return mayAlias(Write.Of, Other.Of);
}

/// The subscripts of the lvalue \p Lvalue, outermost first.
std::vector<const Expr *> getSourceSubscripts(const Expr &Lvalue) {
  std::vector<const Expr *> Subscripts;
  for (const Expr *E = &Lvalue; !E->Operands.empty(); E = E->Operands[0])
    if (E->Is == Expr::Kind::Binary && E->Op == Operator::Add &&
        E->Of->isPointer())
      Subscripts.insert(Subscripts.begin(), E->Operands[1]);
  return Subscripts;
}

/// Whether \p Subscript is computed from the indices, but is discontinuous at a
/// boundary.
bool wrapsAround(const Term *Subscript) {
  bool IsDiscontinuous = false;
  forEachTerm(Subscript, [&](const Term *T) {
    IsDiscontinuous |= T->Is == Term::Kind::Choice ||
                       T->isOperation(Operator::Remainder) ||
                       T->isOperation(Operator::BitAnd);
  });
  return IsDiscontinuous && Subscript->isExact();
}

class CheckPlanner {
public:
  CheckPlanner(Context &C, const ParallelLoop &Parallel,
               std::vector<Diagnostic> &Diagnostics)
      : C(C), Parallel(Parallel), Accesses(Parallel.Iteration.Accesses),
        Diagnostics(Diagnostics) {}

  LoopCheck run() {
    findLibraryCalls();
    llvm::MapVector<const Expr *, std::vector<const Access *>> AccessesByExpr;
    for (const Access &A : Accesses)
      AccessesByExpr[A.Text].push_back(&A);
    for (const auto &Uses : llvm::make_second_range(AccessesByExpr)) {
      instrumentAccess(Uses);
      addSubscriptBounds(*Uses.front());
    }
    Check.HasStaticPrecheck &= !Parallel.DependenceInfo.Pivot;
    Check.RunsSequentially = !Check.Subscripts.empty();
    return std::move(Check);
  }

private:
  Role getRole(const Access *A) const {
    return Parallel.DependenceInfo.Roles[A - Accesses.data()];
  }
  bool isUnproved(const Access *A) const {
    return getRole(A) == Role::Checked || getRole(A) == Role::Logged ||
           Parallel.UnsynchronizedUpdates.contains(A->Text);
  }
  bool isShared(const Access *A) const {
    return getRole(A) == Role::Plain || isUnproved(A);
  }

  void findLibraryCalls() {
    llvm::SetVector<const Stmt *> Bodies;
    Bodies.insert(Parallel.Loop->Body);
    for (size_t Index = 0; Index < Bodies.size(); ++Index)
      forEachExpr(*Bodies[Index], [&](const Expr &E) {
        if (!E.Callee)
          return;
        if (E.Callee->Body && !E.Callee->InOtherFile)
          Bodies.insert(E.Callee->Body);
        if (const auto Library = describeLibrary(*E.Callee))
          recordLibraryCall(E, *Library);
      });
  }

  void recordLibraryCall(const Expr &Call, const LibraryFunction &Library) {
    if (Library.Is == LibraryFunction::Kind::Release && !Call.Operands.empty())
      Check.FreedPointers.push_back(Call.Operands.front());
    std::vector<const Expr *> Factors;
    for (auto [ArgumentIndex, Argument] : llvm::enumerate(Call.Operands))
      if (Library.argument(ArgumentIndex) == 'n')
        Factors.push_back(Argument);
    // The instrumentation evaluates them again.
    if (llvm::all_of(Factors,
                     [&](const Expr *E) { return C.Known.isPure(*E); }))
      for (auto [ArgumentIndex, Argument] : llvm::enumerate(Call.Operands))
        if (llvm::is_contained({'R', 'U', 'W'},
                               Library.argument(ArgumentIndex)))
          SizeFactors[Argument] = Factors;
  }

  /// Whether each iteration's first access to this memory is a write.
  bool appearsPrivate(const Access &A) const {
    auto AliasClassAccesses =
        llvm::make_filter_range(Accesses, [&](const Access &Other) {
          return familyOf(Other.Base) == familyOf(A.Base);
        });
    return getRole(&A) == Role::Logged && !AliasClassAccesses.begin()->Reads &&
           llvm::any_of(AliasClassAccesses, std::mem_fn(&Access::Reads));
  }

  /// \p Uses share one expression, which has several addresses if it is in a
  /// callee.
  void instrumentAccess(llvm::ArrayRef<const Access *> Uses) {
    const Access &First = *Uses.front();
    const bool IsUnproved =
        llvm::any_of(Uses, [&](const Access *A) { return isUnproved(A); });
    const bool IsLvalue =
        First.Of && First.Text->Of == First.Of && !First.Text->BitField;
    if (First.Text == First.Call ||
        !(IsLvalue || SizeFactors.contains(First.Text)) ||
        !llvm::all_of(Uses, [&](const Access *A) { return isShared(A); })) {
      if (IsUnproved)
        warnUnchecked(First, "this access for conflicts");
      return;
    }

    InstrumentedAccess Instrumented{.Expression = First.Text,
                                    .SizeFactors =
                                        SizeFactors.lookup(First.Text),
                                    .BaseVariable = First.Base->Var};
    bool MayConflict = false;
    for (const Access *A : Uses) {
      Instrumented.Reads |= A->Reads;
      if (A->Writes)
        Instrumented.Write = appearsPrivate(*A) ? WriteKind::Initializing
                             : Parallel.DependenceInfo.Pivot && A->MayKeep
                                 ? WriteKind::MaybeSilent
                                 : WriteKind::Plain;
      if (A->Base != First.Base)
        Instrumented.BaseVariable = nullptr;
      MayConflict =
          MayConflict || llvm::any_of(Accesses, [&](const Access &Write) {
            return Write.Writes && isShared(&Write) && mayOverlap(C, Write, *A);
          });
    }
    if (!MayConflict)
      return;
    Instrumented.Reads &= Instrumented.Write != WriteKind::Plain;
    if (Instrumented.Write != WriteKind::None)
      reduceGranularity(IsLvalue ? First.Of
                                 : unconverted(*First.Text).Of->Element);
    Check.HasStaticPrecheck &= !IsUnproved;
    Check.Accesses.push_back(std::move(Instrumented));
  }

  void reduceGranularity(const Type *WrittenType) {
    const int64_t Size =
        WrittenType ? std::max<int64_t>(WrittenType->Size, 1) : 1;
    Check.ShadowGranularity = std::min(Check.ShadowGranularity, Size & -Size);
  }

  static bool isPolynomialInIndices(const Term *Subscript) {
    return llvm::all_of(
        Polynomial(Subscript).terms(), [](const auto &Monomial) {
          return llvm::all_of(Monomial.first, [](const Term *Factor) {
            return !Factor->Varies || Factor->Is == Term::Kind::Index;
          });
        });
  }

  bool isConstantOffset(const Term *Subscript, const Term *Index) const {
    return llvm::all_of(
        Polynomial(C.Make.subtract(Subscript, Index)).terms(),
        [](const auto &Monomial) { return Monomial.first.empty(); });
  }

  /// False if the elements that an iteration writes are not at \p Index, as in
  /// `v[i + border]`, so that offsets cannot be measured from it.
  bool isCentered(size_t Dimension, const Term *Index) const {
    return llvm::none_of(Accesses, [&](const Access &A) {
      const Term *Subscript =
          Dimension < A.Subscripts.size() ? A.Subscripts[Dimension] : nullptr;
      return A.Writes && Subscript && isPolynomialInIndices(Subscript) &&
             mentions(Subscript, Index) && !isConstantOffset(Subscript, Index);
    });
  }

  bool isShadowed(const Variable &Index) const {
    const Stmt *Declaration = C.Known.declaration(Index);
    return containsStmt(*Parallel.Loop->Body, [&](const Stmt &S) {
      return (!Declaration || encloses(*Declaration->Parent, S)) &&
             llvm::any_of(S.Declared, [&](const Variable *V) {
               return V != &Index && V->Name == Index.Name;
             });
    });
  }

  void addSubscriptBounds(const Access &A) {
    std::vector<const Distance *> StatedDistances;
    for (const Distance &D : Parallel.Directive->Distances)
      if (D.Array == rootVariable(A.Base) && A.Reads && !A.loadsPointer())
        StatedDistances.push_back(&D);
    if (StatedDistances.empty())
      return;
    const std::vector<const Expr *> SourceSubscripts =
        getSourceSubscripts(*A.Text);
    if (A.Call || SourceSubscripts.size() != A.Subscripts.size() ||
        SourceSubscripts.size() != StatedDistances.front()->Offsets.size()) {
      if (!llvm::all_of(A.Subscripts, isPolynomialInIndices))
        warnUnchecked(A, "this read against DISTANCE");
      return;
    }

    // Each dimension is measured from the outermost index not yet used.
    std::vector<const Term *> Indices = {Parallel.Iteration.Index};
    for (const EnclosingLoop &Inner : A.Loops)
      Indices.push_back(Inner.Index);
    for (auto [Dimension, Value] : llvm::enumerate(A.Subscripts)) {
      const auto Index = llvm::find_if(Indices, [&](const Term *Candidate) {
        return Value->Guessed || mentions(Value, Candidate);
      });
      if (Index == Indices.end())
        continue;
      BoundedSubscript Bounded{.Subscript = SourceSubscripts[Dimension],
                               .Array = StatedDistances.front()->Array,
                               .Index = (*Index)->Var,
                               .Dimension = Dimension};
      const bool NeedsCheck =
          !isConstantOffset(Value, *Index) && isCentered(Dimension, *Index);
      Indices.erase(Index);
      for (const Distance *D : StatedDistances)
        if (Dimension < D->Offsets.size()) {
          Bounded.MinOffset =
              std::min(Bounded.MinOffset, D->Offsets[Dimension]);
          Bounded.MaxOffset =
              std::max(Bounded.MaxOffset, D->Offsets[Dimension]);
        }
      if (const Expr &Unconverted = unconverted(*Bounded.Subscript);
          Unconverted.Is == Expr::Kind::Binary &&
          Unconverted.Op == Operator::Remainder &&
          C.Known.isPure(*Unconverted.Operands[1]))
        Bounded.Modulus = Unconverted.Operands[1];
      if (NeedsCheck && (Bounded.Modulus || !wrapsAround(Value)) &&
          !isShadowed(*Bounded.Index))
        Check.Subscripts.push_back(Bounded);
    }
  }

  void warnUnchecked(const Access &A, const std::string &Subject) {
    Diagnostics.push_back({DiagnosticKind::Unsupported, A.where(),
                           "--check cannot test " + Subject});
  }

  Context &C;
  const ParallelLoop &Parallel;
  const std::vector<Access> &Accesses;
  std::vector<Diagnostic> &Diagnostics;
  /// For each pointer argument whose extent the library call's other arguments
  /// give.
  llvm::DenseMap<const Expr *, std::vector<const Expr *>> SizeFactors;
  LoopCheck Check;
};

/// A pipelined loop with its original accesses, which pipelining has merged and
/// moved.
ParallelLoop restoreSourceAccesses(Context &C, const ParallelLoop &Pipelined) {
  ParallelLoop Restored{Pipelined.Loop, Pipelined.Directive, Pipelined.Form,
                        iterationEffects(C, *Pipelined.Directive->In,
                                         *Pipelined.Loop, Pipelined.Form)};
  llvm::DenseMap<Family, Role> Roles;
  for (auto [A, Usage] :
       llvm::zip(Pipelined.Iteration.Accesses, Pipelined.DependenceInfo.Roles))
    Roles[familyOf(A.Base)] = Usage;
  for (const Access &A : Restored.Iteration.Accesses)
    Restored.DependenceInfo.Roles.push_back(Roles.lookup(familyOf(A.Base)));
  return Restored;
}

} // namespace

void planChecks(Plan &ProgramPlan, std::vector<Diagnostic> &Diagnostics) {
  for (auto [Id, Parallel] : llvm::enumerate(ProgramPlan.Loops)) {
    Context &C = *ProgramPlan.Analysis;
    LoopCheck Check =
        Parallel.Pipeline
            ? CheckPlanner(C, restoreSourceAccesses(C, Parallel), Diagnostics)
                  .run()
            : CheckPlanner(C, Parallel, Diagnostics).run();
    // Its rows depend on each other by design, so no footprint proves them
    // independent.
    Check.HasStaticPrecheck &= !Parallel.Pipeline;
    Check.Id = Id;
    if (!Check.Accesses.empty() || !Check.Subscripts.empty())
      Parallel.Check = std::move(Check);
  }
}

} // namespace adppg
