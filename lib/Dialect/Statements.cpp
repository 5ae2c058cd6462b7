#include "Conversions.h"
#include "Passes.h"
#include "Types.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace adppg {
namespace {

struct Jump {
  unsigned From = 0, To = 0;
};

/// Every jump, in the order of their targets.
std::vector<Jump> findJumps(Translation &T) {
  std::vector<Jump> Jumps;
  auto Add = [&](const Stmt *From, const Stmt *To) {
    Jumps.push_back({T.token(From->getBeginLoc()), T.token(To->getBeginLoc())});
  };
  for (const Stmt *Node : T.Found.Statements) {
    if (const auto *Goto = dyn_cast<GotoStmt>(Node))
      Add(Goto, Goto->getLabel()->getStmt());
    // A computed goto might come from anywhere in its function.
    else if (const auto *Address = dyn_cast<AddrLabelExpr>(Node))
      Add(T.Found.around(Node).Function->getBody(),
          Address->getLabel()->getStmt());
    else if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
      for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
           Case = Case->getNextSwitchCase())
        Add(Switch, Case);
  }
  std::ranges::sort(Jumps, {}, &Jump::To);
  return Jumps;
}

bool isInitializedOnEntry(Translation &T, const Decl *Node) {
  const auto *Variable = dyn_cast<VarDecl>(Node);
  return Variable && Variable->hasLocalStorage() &&
         (Variable->hasInit() ||
          needsInitializer(T.Context, Variable->getType()));
}

/// Turns `T x = v` into `T x; x = v`.
void splitDeclarator(Translation &T, const VarDecl *Variable, unsigned Start,
                     StringRef Separator) {
  unsigned Name = T.token(Variable->getLocation());
  unsigned End = T.next(Name, {tok::comma, tok::semi, tok::equal});
  QualType Type = withoutConst(T.Context, Variable->getType());
  if (!llvm::all_of(Variable->attrs(), llvm::IsaPred<UnusedAttr>) ||
      needsInitializer(T.Context, Type))
    return T.unsupported(Variable->getLocation(),
                         "a jump past this initialization");
  std::string Own = T.nameOf(Variable);
  Code Declaration = join(Separator, declaration(T, Type, Name, Own));
  if (!Variable->hasInit())
    return T.respell({Start, End - 1}, Declaration);
  if (Type->isScalarType() ||
      (Type->isRecordType() && !isa<InitListExpr>(Variable->getInit()) &&
       !Type.isVolatileQualified()))
    return T.respell({Start, End - 1}, join(Declaration, "; ", Own));
  std::string Copy = T.freshName(Own + "_");
  T.respell({Start, End - 1},
            join(Declaration, "; { ", declaration(T, Type, Name, Copy)));
  T.wrap({End, T.next(End, {tok::comma, tok::semi}) - 1}, {},
         join("; __builtin_memcpy((void *)&", Own, ", (void *)&", Copy,
              ", sizeof ", Own, "); }"));
}

void splitDeclaration(Translation &T, const DeclStmt *Group) {
  unsigned Start = T.token(Group->getBeginLoc());
  StringRef Separator;
  for (const Decl *Each : Group->decls()) {
    if (const auto *Variable = dyn_cast<VarDecl>(Each)) {
      splitDeclarator(T, Variable, Start, Separator);
      Start = T.next(T.token(Each->getLocation()), {tok::comma, tok::semi});
      Separator = "; ";
    } else if (const auto *Tag = dyn_cast<TagDecl>(Each)) {
      if (Tag->isThisDeclarationADefinition())
        T.moveTag(Tag);
    } else {
      T.unsupported(Each->getLocation(), "a jump past this declaration");
    }
  }
}

/// C++ allows no jump into the scope of an initialized variable.
void splitBypassedDeclarations(Translation &T) {
  std::vector<Jump> Jumps = findJumps(T);
  for (const auto *Group : T.Found.statements<DeclStmt>()) {
    if (llvm::none_of(Group->decls(), [&](const Decl *Each) {
          return isInitializedOnEntry(T, Each);
        }))
      continue;
    const Stmt *Scope = T.Found.around(Group).Parent;
    while (!isa<CompoundStmt, ForStmt>(Scope))
      Scope = T.Found.around(Scope).Parent;
    unsigned First = T.token(Group->getEndLoc());
    unsigned Last = T.token(Scope->getEndLoc());
    if (std::none_of(
            std::ranges::upper_bound(Jumps, First, {}, &Jump::To),
            std::ranges::upper_bound(Jumps, Last, {}, &Jump::To),
            [&](Jump In) { return In.From < First || In.From > Last; }))
      continue;
    if (isa<ForStmt>(Scope))
      T.unsupported(Group->getBeginLoc(), "a jump into this loop");
    else
      splitDeclaration(T, Group);
  }
}

/// In C++ a loop's body cannot declare the loop's own variable again.
void separateScopes(Translation &T, const ForStmt *Loop) {
  const auto *Init = dyn_cast_or_null<DeclStmt>(Loop->getInit());
  const auto *Body = dyn_cast<CompoundStmt>(Loop->getBody());
  if (!Init || !Body)
    return;
  llvm::SmallDenseSet<const IdentifierInfo *> Names;
  auto Repeats = [&](const Decl *Each) {
    const auto *Named = dyn_cast<NamedDecl>(Each);
    return Named && Named->getIdentifier() &&
           !Names.insert(Named->getIdentifier()).second;
  };
  llvm::for_each(Init->decls(), Repeats);
  if (llvm::any_of(Body->body(), [&](const Stmt *Each) {
        const auto *Group = dyn_cast<DeclStmt>(Each);
        return Group && llvm::any_of(Group->decls(), Repeats);
      }))
    T.wrap(T.statementSpan(Body), {"{"}, {"}"});
}

/// C++ may assume that a loop without effects ends, as C may not if its
/// condition is constant: the program might be waiting for a signal.
void keepEndless(Translation &T, const Expr *Condition, const Stmt *Body) {
  bool Holds = true;
  if (Condition &&
      (!Condition->EvaluateAsBooleanCondition(Holds, T.Context) || !Holds))
    return;
  if (!contains(Body, llvm::IsaPred<BreakStmt, ReturnStmt, GotoStmt, CallExpr>))
    T.wrap(T.statementSpan(Body), {"{ __asm__ volatile(\"\"); "}, {" }"});
}

/// Case labels wrap to the type of the promoted condition, as C has it.
void translateSwitch(Translation &T, const SwitchStmt *Switch) {
  auto Wraps = [&](const Expr *Label) {
    if (!Label)
      return false;
    llvm::APSInt Value = Label->EvaluateKnownConstInt(T.Context);
    return Value.isUnsigned()
               ? Value.isSignBitSet()
               : !llvm::APSInt::isSameValue(
                     Value,
                     unconverted(Label)->EvaluateKnownConstInt(T.Context));
  };
  for (const SwitchCase *Each = Switch->getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Each);
    if (Case && (Wraps(Case->getLHS()) || Wraps(Case->getRHS()))) {
      T.allowNarrowing();
      return castTo(T, Switch->getCond(), Switch->getCond()->getType());
    }
  }
}

/// g++ computes the length in a typedef only where the type is first used.
void fixLengths(Translation &T, const DeclStmt *Group) {
  for (const Decl *Each : Group->decls())
    if (const auto *Typedef = dyn_cast<TypedefDecl>(Each);
        Typedef && Typedef->getUnderlyingType()->isVariableArrayType())
      T.insertAfter(T.token(Group->getEndLoc()),
                    join(" [[maybe_unused]] auto ", T.freshName("size"),
                         " = sizeof(", T.nameOf(Typedef), ");"));
}

/// Before C++23 a label cannot end a block.
void translateLabel(Translation &T, const Stmt *Labelled) {
  if (const auto *Nothing = dyn_cast<NullStmt>(Labelled))
    if (unsigned Token = T.token(Nothing->getSemiLoc());
        !T.is(Token, tok::semi))
      T.insertAfter(Token, {";"});
}

} // namespace

void translateStatements(Translation &T) {
  splitBypassedDeclarations(T);
  for (const Stmt *Node : T.Found.Statements) {
    if (const auto *For = dyn_cast<ForStmt>(Node)) {
      separateScopes(T, For);
      keepEndless(T, For->getCond(), For->getBody());
    } else if (const auto *While = dyn_cast<WhileStmt>(Node)) {
      keepEndless(T, While->getCond(), While->getBody());
    } else if (const auto *Do = dyn_cast<DoStmt>(Node)) {
      keepEndless(T, Do->getCond(), Do->getBody());
    } else if (const auto *Label = dyn_cast<LabelStmt>(Node)) {
      translateLabel(T, Label->getSubStmt());
    } else if (const auto *Any = dyn_cast<SwitchCase>(Node)) {
      translateLabel(T, Any->getSubStmt());
    } else if (const auto *Switch = dyn_cast<SwitchStmt>(Node)) {
      translateSwitch(T, Switch);
    } else if (const auto *Group = dyn_cast<DeclStmt>(Node)) {
      fixLengths(T, Group);
    }
  }
}

} // namespace adppg
