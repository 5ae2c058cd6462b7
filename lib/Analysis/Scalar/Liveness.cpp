#include "adppg/Analysis/Liveness.h"

#include "adppg/Program/Walk.h"

#include "llvm/ADT/STLExtras.h"

namespace adppg {
namespace {

using Use = Facts::FirstUse;

/// The loop in which \p Scope replaces struct members by scalars, or null.
const Stmt *getPromotedLoop(const Stmt &Scope) {
  const bool Promotes = Scope.Children.size() > 1 &&
                        !Scope.Children[0]->Declared.empty() &&
                        Scope.Children[0]->Declared.front()->Aggregate;
  return Promotes ? Scope.Children[1] : nullptr;
}

class Scanner {
public:
  Scanner(const Variable &V, const Stmt &Skipped, const Facts &Known)
      : V(V), Skipped(Skipped), Known(Known) {}

  Use scan(const Expr *E) const {
    if (!E)
      return {};
    if (E->Is == Expr::Kind::Binary && E->Op == Operator::Comma)
      return scan(E->Operands[0]).then(scan(E->Operands[1]));
    if (E->Is == Expr::Kind::Assign && E->Op == Operator::None) {
      Use Value = scan(E->Operands[1]);
      return Value.then(E->Operands[0]->Var == &V ? Use{.Kills = true}
                                                  : scan(E->Operands[0]));
    }
    Use Found;
    forEachExpr(*E, [&](const Expr &Part) {
      Found.Reads |= Part.Var == &V;
      Found.Jumps |= Part.Body != nullptr;
    });
    return Found;
  }

  Use scan(const Stmt *S) const {
    if (!S)
      return {};
    if (S == &Skipped && V.Of->isAggregate())
      return scan(S->Init);
    switch (S->Is) {
    case Stmt::Kind::Compound:
      if (const Stmt *Loop = getPromotedLoop(*S); Loop && V.Of->isAggregate())
        return {.Reads = scan(Loop).Reads || readsPromotedMember(*S, *Loop)};
      return sequence(S->Children);
    case Stmt::Kind::If: {
      Use Then = scan(S->Body), Else = scan(S->Else);
      return scan(S->Value).then({Then.Reads || Else.Reads,
                                  Then.Kills && Else.Kills,
                                  Then.Jumps || Else.Jumps});
    }
    case Stmt::Kind::For:
    case Stmt::Kind::While:
    case Stmt::Kind::Do:
      return scan(S->Init).then({.Reads = readsInRound(*S)});
    case Stmt::Kind::Break:
    case Stmt::Kind::Continue:
      return {.Jumps = true};
    case Stmt::Kind::Expression:
      return scan(S->Value);
    default:
      return anyPart(*S);
    }
  }

  Use sequence(llvm::ArrayRef<const Stmt *> Statements) const {
    // What is found for an array depends on the statement that is skipped.
    bool Remembers = !V.Of->isAggregate();
    std::vector<Use> Each;
    Use Rest;
    for (const Stmt *S : Statements) {
      if (auto Earlier = Known.FirstUses.find({&V, S});
          Earlier != Known.FirstUses.end()) {
        Rest = Earlier->second;
        break;
      }
      if (Use Own = Each.emplace_back(scan(S)); Own.Reads || Own.Kills)
        break;
    }
    for (size_t Number = Each.size(); Number-- > 0;) {
      Rest = Each[Number].then(Rest);
      // A few places are enough to keep the scans short.
      if (Remembers && Number % 16 == 0)
        Known.FirstUses[{&V, Statements[Number]}] = Rest;
    }
    return Rest;
  }

  bool readsInRound(const Stmt &Loop) const {
    return scan(Loop.Value).Reads || scan(Loop.Step).Reads ||
           scan(Loop.Body).Reads;
  }

private:
  bool readsPromotedMember(const Stmt &Scope, const Stmt &Loop) const {
    return llvm::any_of(
        Scope.Children[0]->Declared, [&](const Variable *Member) {
          return Member->Aggregate == &V &&
                 Scanner(*Member, Skipped, Known).scan(&Loop).Reads;
        });
  }

  /// For statements whose parts may each run first, as a switch's cases do.
  Use anyPart(const Stmt &S) const {
    Use All;
    forEachExpr(S, [&](const Expr &E) { All.Reads |= E.Var == &V; });
    forEachStmt(S, [&](const Stmt &Part) {
      All.Jumps |=
          Part.Is == Stmt::Kind::Break || Part.Is == Stmt::Kind::Continue;
    });
    return All;
  }

  const Variable &V;
  const Stmt &Skipped;
  const Facts &Known;
};

} // namespace

bool isLiveAfter(const Variable &V, const Stmt &S, const Function &In,
                 const Facts &Known) {
  if (V.Stored != Variable::Storage::Automatic || Known.escapes(V) ||
      Known.isUnstructured(In))
    return true;
  Scanner Scan(V, S, Known);
  const Stmt *Declared = Known.declaration(V);
  const Stmt *Scope = Declared ? Declared->Parent : In.Body;
  bool Jumped = false;
  for (const Stmt *Inner = &S; Inner != Scope; Inner = Inner->Parent) {
    const Stmt *Outer = Inner->Parent;
    // Inside ({ ... }) the rest of the expression is out of sight.
    if (!Outer || (Inner->Is == Stmt::Kind::Compound && Inner != Outer->Body &&
                   Inner != Outer->Else && Outer->Is != Stmt::Kind::Compound))
      return true;
    // A promoted member is written back, but only a use of its struct reads it.
    if (V.Aggregate && Outer == Scope)
      return Scan.scan(Inner).Reads ||
             isLiveAfter(*V.Aggregate, *Scope, In, Known);
    if (Outer->isLoop() && Scan.readsInRound(*Outer))
      return true;
    if (Outer->Is != Stmt::Kind::Compound)
      continue;
    llvm::ArrayRef<const Stmt *> Siblings = Outer->Children;
    Use Rest = Scan.sequence(Siblings.drop_front(llvm::find(Siblings, Inner) -
                                                 Siblings.begin() + 1));
    Jumped |= Rest.Jumps;
    if (Rest.Reads || (Rest.Kills && !Jumped))
      return Rest.Reads;
  }
  return false;
}

} // namespace adppg
