// Scalar promotion: a loop works on copies of a struct's members, which are
// loaded before it and stored after it. Private variables, reductions and last
// values are then recognized in members as they are in variables.
#include "LoopRewriter.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Dialect/Dialect.h"
#include "adppg/Program/Walk.h"
#include "adppg/constants.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {
using ExprSet = llvm::DenseSet<const Expr *>;

/// The variable's name in `v.a.b`, if every part of that is a struct.
const Expr *findStructRoot(const Expr &Lvalue) {
  if (Lvalue.Is != Expr::Kind::Member)
    return nullptr;
  const Expr &Outer = *Lvalue.Operands[0];
  if (Outer.Of->Is != Type::Kind::Record || Outer.Of->IsUnion)
    return nullptr;
  return Outer.Var ? &Outer : findStructRoot(Outer);
}

/// The name of the object or pointer variable that the lvalue or pointer \p E
/// is derived from, without loading from memory.
const Expr *findOrigin(const Expr &E) {
  switch (E.Is) {
  case Expr::Kind::Variable:
    return &E;
  case Expr::Kind::Load:
    return E.Operands[0]->Var ? E.Operands[0] : nullptr;
  case Expr::Kind::Binary:
  case Expr::Kind::Convert:
    return E.Of->isPointer() && E.Op != Operator::Comma
               ? findOrigin(*E.Operands[0])
               : nullptr;
  case Expr::Kind::Address:
    return E.Operands[0]->Var && E.Operands[0]->Of->isPointer()
               ? nullptr
               : findOrigin(*E.Operands[0]);
  case Expr::Kind::Dereference:
  case Expr::Kind::Member:
    return findOrigin(*E.Operands[0]);
  default:
    return nullptr;
  }
}

/// Finds the uses of a struct, or of a pointer to one, after which some pointer
/// to the struct may remain.
class CaptureFinder {
public:
  explicit CaptureFinder(const Facts &Known) : Known(Known) {}

  std::vector<const Expr *> findCaptures(const Stmt &Body, const Variable &V) {
    std::vector<const Expr *> Captures;
    ExprSet Harmless;
    forEachExpr(Body, [&](const Expr &E) {
      if (E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign) {
        const Expr &Lvalue = *E.Operands[0];
        if (!Lvalue.Var || !Lvalue.Of->isPointer())
          Harmless.insert(findOrigin(Lvalue));
      } else if (E.Is == Expr::Kind::Call && E.Callee) {
        for (auto [Number, Argument] : llvm::enumerate(E.Operands))
          if (const Expr *Origin = findOrigin(*Argument);
              Origin && Origin->Var == &V && !mayCaptureArgument(E, Number))
            Harmless.insert(Origin);
      } else if (E.Var == &V && !Harmless.contains(&E)) {
        Captures.push_back(&E);
      }
    });
    return Captures;
  }

private:
  bool mayCaptureArgument(const Expr &Call, size_t Number) {
    const Function &F = *Call.Callee;
    if (const std::optional<LibraryFunction> Library = describeLibrary(F))
      return Library->Is == LibraryFunction::Kind::Sort ||
             llvm::is_contained(Library->Arguments, 'e') ||
             (Call.Of->isPointer() && !Known.isResultUnused(Call));
    if (!F.Body || F.Weak || F.IsInlineOnly || Number >= F.Parameters.size())
      return true;
    // A recursive call finds the initial, conservative answer.
    const Variable *Parameter = F.Parameters[Number];
    if (IsCaptured.try_emplace(Parameter, true).second) {
      const bool HasCapture = !findCaptures(*F.Body, *Parameter).empty();
      IsCaptured[Parameter] = HasCapture;
    }
    return IsCaptured.lookup(Parameter);
  }

  const Facts &Known;
  llvm::DenseMap<const Variable *, bool> IsCaptured;
};

/// Whether \p Loop can reach the local \p V other than by its name.
bool mayHaveAlias(const LoopRewriter &Rewriter, const Variable &V) {
  const Facts &Known = Rewriter.Known;
  if (!Known.escapes(V))
    return false;
  const Stmt *Declaration = Known.declaration(V);
  bool MayRepeat = Known.isUnstructured(Rewriter.Owner);
  for (const Stmt *Outer = Rewriter.Loop.Parent;
       Outer && (!Declaration || Outer != Declaration->Parent);
       Outer = Outer->Parent)
    MayRepeat |= Outer->isLoop();
  MayRepeat |= Declaration && Declaration->Parent->isLoop();
  return V.HasCleanup ||
         llvm::any_of(
             CaptureFinder(Known).findCaptures(*Rewriter.Owner.Body, V),
             [&](const Expr *Capture) {
               return MayRepeat ||
                      !Rewriter.File.isBefore(Rewriter.Loop.Range.Last,
                                              Capture->Range.First);
             });
}

/// Whether code other than the loop's own may use the static \p V before the
/// loop ends.
bool mayBeUsedElsewhere(const LoopRewriter &Rewriter, const Variable &V) {
  const Facts &Known = Rewriter.Known;
  bool MayBeUsed =
      Known.escapes(V) || containsStmt(Rewriter.Loop, [](const Stmt &S) {
        return S.Is == Stmt::Kind::Return;
      });
  auto NoteIndirectCall = [&](const Expr &E) {
    MayBeUsed |= E.Is == Expr::Kind::Call && !E.Callee;
  };
  forEachExpr(Rewriter.Loop, NoteIndirectCall);
  for (const Function *F : Known.findReachable(Rewriter.Loop)) {
    if (F->Body && !F->Weak) {
      forEachExpr(*F->Body, [&](const Expr &E) {
        NoteIndirectCall(E);
        MayBeUsed |= E.Var == &V || E.Is == Expr::Kind::Function;
      });
      continue;
    }
    const std::optional<LibraryFunction> Library = describeLibrary(*F);
    MayBeUsed |= !Library || (!Known.isClosed() &&
                              (Library->Is == LibraryFunction::Kind::Exit ||
                               Library->Is == LibraryFunction::Kind::Abort));
  }
  return MayBeUsed;
}

bool canPromote(const LoopRewriter &Rewriter, const Variable &V) {
  if (V.Of->Volatile || V.InSystemHeader || !V.Declared.isValid() ||
      !Rewriter.File.isBefore(V.Declared, Rewriter.Loop.Range.First))
    return false;
  if (V.Stored == Variable::Storage::Automatic)
    return !mayHaveAlias(Rewriter, V);
  // A larger static may be on other ranks.
  return V.Stored == Variable::Storage::Static &&
         V.Of->Size <= MaxSmallObjectSize && !mayBeUsedElsewhere(Rewriter, V);
}

/// The uses of one struct in a loop.
struct StructUses {
  struct MemberUses {
    std::vector<const Expr *> Lvalues;
    bool IsAssigned = false;
  };
  llvm::MapVector<int64_t, MemberUses> ScalarsByOffset;
  bool IsUsedWhole = false; ///< Or through a pointer that may reach any member.
};

int64_t getOffsetInStruct(const Expr &Lvalue) {
  return Lvalue.Var ? 0 : Lvalue.Value + getOffsetInStruct(*Lvalue.Operands[0]);
}

llvm::MapVector<const Variable *, StructUses> findStructUses(const Stmt &Loop) {
  llvm::MapVector<const Variable *, StructUses> Uses;
  ExprSet MemberRoots;
  forEachExpr(Loop, [&](const Expr &E) {
    if (E.Var && E.Of->Is == Type::Kind::Record && !MemberRoots.contains(&E))
      Uses[E.Var].IsUsedWhole = true;
    const Expr *Root =
        E.Operands.empty() ? nullptr : findStructRoot(*E.Operands[0]);
    if (!Root)
      return;
    const Expr &Member = *E.Operands[0];
    const bool IsScalar =
        (E.Is == Expr::Kind::Load || E.Is == Expr::Kind::Assign) &&
        !Member.Of->isAggregate();
    if (IsScalar || (E.Is == Expr::Kind::Address && Member.Of->isArray()))
      MemberRoots.insert(Root);
    if (IsScalar && !Member.BitField && Member.Of->Is != Type::Kind::Other) {
      StructUses::MemberUses &Scalar =
          Uses[Root->Var].ScalarsByOffset[getOffsetInStruct(Member)];
      Scalar.Lvalues.push_back(&Member);
      Scalar.IsAssigned |= E.Is == Expr::Kind::Assign;
    }
  });
  return Uses;
}

/// The names in `v.a.b`.
std::vector<std::string> getMemberPath(const Expr &Lvalue) {
  if (Lvalue.Var)
    return {Lvalue.Var->Name};
  std::vector<std::string> Path = getMemberPath(*Lvalue.Operands[0]);
  if (!Lvalue.Name.empty())
    Path.push_back(Lvalue.Name);
  return Path;
}

} // namespace

void promoteMembers(LoopRewriter &Rewriter) {
  const TokenRange End = {Rewriter.Loop.Range.Last, Rewriter.Loop.Range.Last};
  std::vector<const Variable *> Scalars;
  std::vector<const Stmt *> Stores;
  Code LoadText, StoreText;
  for (const auto &[Struct, Uses] : findStructUses(Rewriter.Loop)) {
    if (Uses.IsUsedWhole || !canPromote(Rewriter, *Struct))
      continue;
    for (const auto &[Lvalues, IsAssigned] :
         llvm::make_second_range(Uses.ScalarsByOffset)) {
      std::vector<std::string> Path = getMemberPath(*Lvalues.front());
      if (!IsAssigned || llvm::any_of(Path, [&](const std::string &Name) {
            return Rewriter.File.hasMacro(Name);
          }))
        continue;
      const Expr &Member = Rewriter.createExpr(*Lvalues.front());
      Variable &Scalar =
          Rewriter.createVariable(llvm::join(Path, "_"), *Member.Of);
      Scalar.Aggregate = Struct;
      Scalar.HasPlainType = Member.Of->Is == Type::Kind::Floating;
      Scalar.Initial = &Rewriter.createExpr({.Is = Expr::Kind::Load,
                                             .Of = Member.Of,
                                             .Operands = {&Member},
                                             .Range = Member.Range});
      Scalars.push_back(&Scalar);
      const Expr &Store = Rewriter.createExpr(
          {.Is = Expr::Kind::Assign,
           .Of = Member.Of,
           .Operands = {&Member, &Rewriter.createLoad(Scalar, End)},
           .Range = End});
      Stores.push_back(&Rewriter.Tree.Stmts.emplace_back(
          Stmt{.Is = Stmt::Kind::Expression, .Value = &Store, .Range = End}));

      for (std::string &Name : Path)
        Name = cxxName(Rewriter.File, Name);
      LoadText.emplace_back(" auto " + Scalar.Name + " = " +
                            llvm::join(Path, ".") + ";");
      StoreText.emplace_back(llvm::join(Path, ".") + " = " + Scalar.Name +
                             "; ");
      for (const Expr *Lvalue : Lvalues) {
        Rewriter.Changes.Inner.respell(Lvalue->Range, {Scalar.Name});
        LoopRewriter::makeMutable(*Lvalue) = {.Is = Expr::Kind::Variable,
                                              .Of = Scalar.Of,
                                              .Var = &Scalar,
                                              .Range = Lvalue->Range};
      }
      for (OpenMpConstruct &Construct : Rewriter.Tree.OpenMp)
        if (llvm::is_contained(Construct.Own, Struct))
          Construct.Own.push_back(&Scalar);
    }
  }
  if (!Scalars.empty())
    Rewriter.encloseLoop({&Rewriter.createDeclaration(std::move(Scalars))},
                         std::move(LoadText), Stores, std::move(StoreText));
}

} // namespace adppg
