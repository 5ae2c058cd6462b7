// Computes the element spans that one loop accesses in one array.
#include "Passes.h"
#include "adppg/Analysis/Polynomial.h"
#include "adppg/Analysis/Uniformity.h"
#include "adppg/Program/Walk.h"

namespace adppg::plain {
namespace {

bool anySubterm(const Term *Root,
                llvm::function_ref<bool(const Term *)> Predicate) {
  bool IsFound = false;
  forEachTerm(Root, [&](const Term *T) { IsFound |= Predicate(T); });
  return IsFound;
}

/// Ignores the bounds of the parallel index.
bool hasWrap(const Term *Root) {
  return !Root->isSplitIndex() && (Root->Is == Term::Kind::Wrap ||
                                   llvm::any_of(Root->Operands, hasWrap));
}

/// Returns whether the dependence test modelled \p Offset exactly.
bool isLinear(const Term *Offset) {
  Polynomial Sum(Offset);
  return !hasWrap(Offset) &&
         llvm::all_of(Sum.terms(), [](const auto &Monomial) {
           const Polynomial::Product &Factors = Monomial.first;
           return Factors.empty() ||
                  (Factors.size() == 1 &&
                   Factors.front()->Is != Term::Kind::Operation);
         });
}

class SpanFinder {
public:
  SpanFinder(Context &Ctx, const ParallelLoop &Parallel, const Term *Base)
      : Ctx(Ctx), Builder(Ctx.Make), Parallel(Parallel),
        Index(Parallel.Iteration.Index),
        Footprint{Base->Var, Base->Is == Term::Kind::Entry} {}

  std::variant<ArrayFootprint, Refusal>
  computeFootprint(llvm::ArrayRef<size_t> AccessIndices) {
    Footprint.AccessRole = getRole(AccessIndices.front());
    for (size_t AccessIndex : AccessIndices) {
      const Access &A = Parallel.Iteration.Accesses[AccessIndex];
      if (std::optional<RefusalReason> Reason = addAccess(A, AccessIndex))
        return Refusal{*Reason, A.where(), Ctx.File.text(A.Text->Range)};
    }
    convertToElements();
    if (Footprint.AccessRole == Role::Accumulator &&
        (!Footprint.ElementType ||
         !hasMpiReduction(Footprint.ReductionOp, *Footprint.ElementType) ||
         Footprint.ElementType->Spelling != AccumulatorType->Spelling))
      return Refusal{RefusalReason::NoArrayReduction,
                     Parallel.Iteration.Accesses[AccessIndices.front()].where(),
                     Footprint.Var->Name};
    Footprint.NeedsDependenceCheck &=
        Footprint.AccessRole == Role::Plain && Footprint.isWritten();
    return std::move(Footprint);
  }

private:
  Role getRole(size_t AccessIndex) const {
    Role AccessRole = Parallel.DependenceInfo.Roles[AccessIndex];
    return AccessRole == Role::Checked   ? Role::Plain
           : AccessRole == Role::Covered ? Role::KeptScratch
                                         : AccessRole;
  }

  const Term *substitute(const Term *Root, const Term *Old, const Term *New) {
    return Builder.rewrite(
        Root, [&](const Term *T) { return T == Old ? New : nullptr; });
  }

  /// Returns the size of the variable in bytes, or null for a pointer.
  const Term *getObjectSize() {
    if (Footprint.IsPointer)
      return nullptr;
    const Term *Size = Builder.constant(1);
    const Type *T = Footprint.Var->Of;
    for (int64_t Level = 0; T->isArray() && T->Size == 0; T = T->Element)
      Size = Builder.multiply(Size, Builder.extent(*Footprint.Var, Level++));
    return Builder.multiply(Size, Builder.constant(T->Size));
  }

  /// In `if (a[i] > a[best]) best = i`, best is one of the rank's own indices,
  /// or its initial value.
  const Term *substituteInitialPosition(const Access &A, const Term *Offset) {
    for (const LoopResult &R : Parallel.Results) {
      bool IsCompared = false;
      if (!R.Updates.empty() && R.Updates.front()->ByPosition)
        forEachExpr(*A.Text,
                    [&](const Expr &E) { IsCompared |= E.Var == R.Var; });
      std::vector<const Term *> Unknowns;
      forEachTerm(Offset, [&](const Term *T) {
        if (T->Is == Term::Kind::Unknown)
          Unknowns.push_back(T);
      });
      if (IsCompared && Unknowns.size() == 1)
        return substitute(Offset, Unknowns.front(), Builder.entry(*R.Var));
    }
    return Offset;
  }

  /// Replaces each unknown subscript by an index over its whole dimension,
  /// which is appended to \p Loops.
  const Term *expandUnknownSubscripts(const Term *Root,
                                      std::vector<const Term *> &Loops) {
    return Builder.rewrite(Root, [&](const Term *T) -> const Term * {
      if (T->isSplitIndex())
        return T;
      if (T->Is != Term::Kind::Within)
        return nullptr;
      const Term *Subscript = expandUnknownSubscripts(T->Operands[0], Loops);
      if (isReplicable(Subscript))
        return Subscript;
      return Loops.emplace_back(Builder.index(
          *Index->Var, INT32_MAX - static_cast<int64_t>(Loops.size()),
          Builder.constant(0),
          Builder.add(T->Operands[1], Builder.constant(-1)),
          Builder.constant(1)));
    });
  }

  /// Returns the condition that the loop of \p Inner has an iteration.
  const Term *getNonEmptyCondition(const Term *Inner) {
    const Term *First = Inner->Operands[0], *Last = Inner->Operands[1];
    const Term *Step = Inner->Operands[2];
    if (!Step->isConstant())
      return Builder.apply(
          Operator::GreaterEqual,
          Builder.multiply(Builder.subtract(Last, First), Step),
          Builder.constant(0));
    return Builder.apply(Step->Value > 0 ? Operator::LessEqual
                                         : Operator::GreaterEqual,
                         First, Last);
  }

  /// Extends \p Span over all iterations of \p Inner, if their elements are
  /// contiguous.
  bool coalesceLoop(ElementSpan &Span, const Term *Inner) {
    const Term *Step = Inner->Operands[2];
    Polynomial Size(Builder.subtract(Span.End, Span.Begin));
    Polynomial Stride(Builder.subtract(
        substitute(Span.Begin, Inner, Builder.add(Inner, Step)), Span.Begin));
    if (!Step->isConstant() || std::abs(Step->Value) != 1 ||
        Stride.terms().size() != 1 || Size.terms().size() != 1 ||
        Size.constant() <= 0 || std::abs(Stride.constant()) != Size.constant())
      return false;
    bool IsAscending = Stride.constant() > 0;
    Span.Begin =
        substitute(Span.Begin, Inner, Inner->Operands[IsAscending ? 0 : 1]);
    Span.End =
        substitute(Span.End, Inner, Inner->Operands[IsAscending ? 1 : 0]);
    return true;
  }

  /// Builds the nest of \p Span, with each condition just inside the last loop
  /// that it names.
  void buildNest(ElementSpan &Span, const std::vector<const Term *> &Loops,
                 std::vector<const Term *> Conditions) {
    auto Mentions = [](llvm::ArrayRef<const Term *> Candidates,
                       const Term *Inner) {
      return llvm::any_of(Candidates,
                          [&](const Term *T) { return mentions(T, Inner); });
    };
    std::vector<const Term *> KeptLoops;
    for (const Term *Inner : llvm::reverse(Loops)) {
      bool IsUnreferenced =
          !Mentions(Conditions, Inner) && !Mentions(KeptLoops, Inner);
      bool IsInBounds = Mentions({Span.Begin, Span.End}, Inner);
      if (!IsUnreferenced || (IsInBounds && !coalesceLoop(Span, Inner)))
        KeptLoops.insert(KeptLoops.begin(), Inner);
      else if (IsInBounds ? hasWrap(Span.Begin) || hasWrap(Span.End)
                          : Inner->Operands != Index->Operands)
        Conditions.push_back(getNonEmptyCondition(Inner));
    }
    llvm::erase_if(Conditions, [](const Term *T) { return T->equals(1); });
    for (size_t Level = 0; Level <= KeptLoops.size(); ++Level) {
      for (const Term *Condition : Conditions)
        if (!llvm::is_contained(Span.Nest, Condition) &&
            llvm::none_of(
                llvm::drop_begin(KeptLoops, Level),
                [&](const Term *T) { return mentions(Condition, T); }))
          Span.Nest.push_back(Condition);
      if (Level < KeptLoops.size())
        Span.Nest.push_back(KeptLoops[Level]);
    }
  }

  /// Adds the span of \p A. Returns the reason if that is impossible.
  std::optional<RefusalReason> addAccess(const Access &A, size_t AccessIndex) {
    if (getRole(AccessIndex) != Footprint.AccessRole)
      return RefusalReason::MixedRoles;
    if (Footprint.AccessRole == Role::Accumulator) {
      Combine Op = A.Combines->inMemory().value();
      if (AccumulatorType &&
          (Op != Footprint.ReductionOp || A.Of != AccumulatorType))
        return RefusalReason::MixedReductions;
      Footprint.ReductionOp = Op;
      AccumulatorType = A.Of;
    }
    if (Parallel.DependenceInfo.Roles[AccessIndex] == Role::Covered)
      return std::nullopt;

    bool IsExact = true;
    std::vector<const Term *> Loops, Conditions;
    for (const EnclosingLoop &Loop : A.Loops)
      if (isReplicable(Loop.Index))
        Loops.push_back(Loop.Index);
      else
        IsExact = false;
    for (const Term *Condition : A.Conditions) {
      Footprint.NeedsDependenceCheck |=
          Condition->isExact() &&
          (hasWrap(Condition) || !isReplicable(Condition));
      if (isReplicable(Condition))
        Conditions.push_back(Condition);
      else if (Footprint.IsPointer && Condition->isExact() && Condition->Varies)
        return RefusalReason::LoadedGuard;
      else
        IsExact = false;
    }
    size_t ExactLoopCount = Loops.size();
    const Term *Offset =
        expandUnknownSubscripts(substituteInitialPosition(A, A.Offset), Loops);
    IsExact &= Loops.size() == ExactLoopCount;
    ElementSpan Span{
        Offset, Builder.add(Offset, A.Size), {}, A.Reads, A.Writes};
    // An over-approximated span would always fail the run-time check.
    bool IsCheckable =
        Footprint.AccessRole != Role::Logged &&
        (Loops.size() == ExactLoopCount ||
         Parallel.DependenceInfo.Roles[AccessIndex] != Role::Checked);
    if (isReplicable(Span.End) && IsCheckable) {
      buildNest(Span, Loops, std::move(Conditions));
    } else if (getObjectSize() && IsCheckable &&
               (!A.Writes || Footprint.AccessRole == Role::Accumulator)) {
      Span.Begin = Builder.constant(0);
      Span.End = getObjectSize();
    } else {
      return RefusalReason::NonAffineSubscript;
    }
    if (!IsExact)
      Footprint.Length = getObjectSize();
    Span.IsOverwritten = IsExact && A.Writes && !A.Reads && !A.Text->BitField;
    Span.IsInvariant = true;
    Span.forEachTerm([&](const Term *T) { Span.IsInvariant &= T != Index; });
    Span.IsInvariant &= !A.Writes || Footprint.AccessRole != Role::Plain;
    Footprint.NeedsDependenceCheck |=
        Footprint.IsPointer || Parallel.DependenceInfo.RestsOnParameters ||
        !Parallel.Iteration.Givens.empty() || Parallel.DependenceInfo.Pivot ||
        !isLinear(Offset) ||
        Parallel.DependenceInfo.Roles[AccessIndex] == Role::Checked ||
        Loops.size() != ExactLoopCount;
    mergeSpan(std::move(Span));
    return std::nullopt;
  }

  void mergeSpan(ElementSpan Span) {
    for (const Term **Bound : {&Span.Begin, &Span.End})
      if (!anySubterm(*Bound, [](const Term *T) {
            return T->Is == Term::Kind::Wrap && T->Of->Size < 8;
          }))
        *Bound = Polynomial(*Bound).toTerm(Builder);
    auto Existing = llvm::find_if(Footprint.Spans, [&](const ElementSpan &Old) {
      return Old.hasSameElements(Span);
    });
    if (Existing == Footprint.Spans.end())
      return Footprint.Spans.push_back(std::move(Span));
    Existing->IsRead |= Span.IsRead;
    Existing->IsWritten |= Span.IsWritten;
    Existing->IsInvariant &= Span.IsInvariant;
    Existing->IsOverwritten =
        (Existing->IsOverwritten || Span.IsOverwritten) && !Existing->IsRead;
  }

  void convertToElements() {
    const Type *Element =
        Footprint.IsPointer ? Footprint.Var->Of->Element : Footprint.Var->Of;
    while (Element->isArray())
      Element = Element->Element;
    if (!hasMpiDatatype(*Element))
      return;
    ArrayFootprint Converted = Footprint;
    bool IsDivisible = true;
    auto DivideBySize = [&](const Term *&T) {
      IsDivisible &= (T = divideExactly(Builder, T, Element->Size)) != nullptr;
    };
    for (ElementSpan &Span : Converted.Spans) {
      DivideBySize(Span.Begin);
      DivideBySize(Span.End);
    }
    if (Converted.Length)
      DivideBySize(Converted.Length);
    Converted.ElementType = Element;
    if (IsDivisible)
      Footprint = std::move(Converted);
  }

  Context &Ctx;
  Terms &Builder;
  const ParallelLoop &Parallel;
  const Term *Index;
  ArrayFootprint Footprint;
  const Type *AccumulatorType = nullptr;
};
} // namespace

void ElementSpan::forEachTerm(
    llvm::function_ref<void(const Term *)> Visit) const {
  std::function<void(const Term *)> Walk = [&](const Term *T) {
    Visit(T);
    if (!T->isSplitIndex())
      llvm::for_each(T->Operands, Walk);
  };
  Walk(Begin);
  Walk(End);
  llvm::for_each(Nest, Walk);
}

std::variant<ArrayFootprint, Refusal>
computeArrayFootprint(Context &Ctx, const ParallelLoop &Parallel,
                      llvm::ArrayRef<size_t> AccessIndices) {
  const Term *Base = Parallel.Iteration.Accesses[AccessIndices.front()].Base;
  return SpanFinder(Ctx, Parallel, Base).computeFootprint(AccessIndices);
}

} // namespace adppg::plain
