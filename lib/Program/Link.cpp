#include "adppg/Program/Link.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace adppg {
namespace {

class Linker {
public:
  Linker(Program &Code, const Program &Other,
         const llvm::StringSet<> &TrustedNames)
      : Code(Code), Other(Other), TrustedNames(TrustedNames) {}

  void run(const std::string &Path) {
    std::vector<Type *> Types = copy(Other.Types, Code.Types);
    std::vector<Expr *> Exprs = copy(Other.Exprs, Code.Exprs);
    std::vector<Stmt *> Stmts = copy(Other.Stmts, Code.Stmts);
    std::vector<Variable *> Variables =
        copyNamed(Other.Variables, Code.Variables);
    for (Function *F : copyNamed(Other.Functions, Code.Functions)) {
      F->Body = nullptr;
      F->Parameters.clear();
    }
    for (const Variable &V : Other.Variables)
      if (Variable *Added = mergeInitializer(V))
        Variables.push_back(Added);

    for (Type *T : Types)
      redirect(T->Element, T->Length);
    for (Expr *E : Exprs) {
      redirect(E->Of, E->Computed, E->Var, E->Callee, E->Body, E->Operands);
      E->Range = {};
    }
    for (Stmt *S : Stmts) {
      redirect(S->Value, S->Step, S->Init, S->Body, S->Else, S->Target,
               S->Parent, S->Children, S->Declared, S->Bounds, S->Operands);
      S->Range = S->Header = {};
    }
    for (Variable *V : Variables) {
      redirect(V->Of, V->Owner, V->Initial);
      V->File = Path;
    }
    for (auto [Id, V] : llvm::enumerate(Code.Variables))
      V.Id = Id;
    for (const Function &F : Other.Functions)
      define(F);
  }

private:
  template <class Node>
  std::vector<Node *> copy(const std::deque<Node> &From, std::deque<Node> &To) {
    std::vector<Node *> Added;
    for (const Node &Old : From)
      Copies[&Old] = Added.emplace_back(&To.emplace_back(Old));
    return Added;
  }

  template <class Node>
  std::vector<Node *> copyNamed(const std::deque<Node> &From,
                                std::deque<Node> &To) {
    llvm::StringMap<Node *> External;
    for (Node &Own : To)
      if (Own.External)
        External[Own.Name] = &Own;
    std::vector<Node *> Added;
    for (const Node &Old : From) {
      Node *Same = Old.External ? External.lookup(Old.Name) : nullptr;
      if (!Same) {
        Same = Added.emplace_back(&To.emplace_back(Old));
        Same->Declared = {};
      }
      Copies[&Old] = Same;
    }
    return Added;
  }

  /// Gives the initializer of \p Old to an earlier declaration. If it may not
  /// be the one that is linked, returns a new variable that keeps it, as it may
  /// take addresses.
  Variable *mergeInitializer(const Variable &Old) {
    auto &V = *static_cast<Variable *>(Copies[&Old]);
    if (!Old.Initial || !Old.External)
      return nullptr;
    // A variable that was just added is redirected later.
    const bool IsNew = V.Initial == Old.Initial;
    if (TrustedNames.contains(Old.Name) && (IsNew || !V.Initial)) {
      V.Initial = Old.Initial;
      if (!IsNew)
        redirect(V.Initial);
      return nullptr;
    }
    if (IsNew)
      V.Initial = nullptr;
    return &Code.Variables.emplace_back(
        Variable{.Of = Old.Of, .Stored = Old.Stored, .Initial = Old.Initial});
  }

  void define(const Function &Old) {
    auto &F = *static_cast<Function *>(Copies[&Old]);
    F.RunsByItself |= Old.RunsByItself;
    // The calls in one of the two files may not reach this definition.
    const bool IsTrusted = !Old.External || TrustedNames.contains(Old.Name);
    F.Weak |= !IsTrusted && (F.Body || Old.Body);
    // Either body may run, so the effects of both on statics must be seen.
    if (Old.Body && F.Body && !IsTrusted)
      redirect(
          Code.Functions
              .emplace_back(Function{.Body = Old.Body, .InOtherFile = true})
              .Body);
    if (!Old.Body || F.Body || (Old.Weak && IsTrusted))
      return;
    F.Body = Old.Body;
    F.Parameters = Old.Parameters;
    F.Weak = !IsTrusted;
    F.IsInlineOnly = false;
    F.FromLibrary = F.IsStandard = false;
    F.InOtherFile = true;
    redirect(F.Body, F.Parameters);
  }

  template <class Node> void redirectOne(const Node *&Pointer) {
    Pointer = static_cast<const Node *>(Copies.lookup(Pointer));
  }
  template <class Node> void redirectOne(std::vector<const Node *> &Pointers) {
    for (const Node *&Pointer : Pointers)
      redirectOne(Pointer);
  }
  template <class... Fields> void redirect(Fields &...Each) {
    (redirectOne(Each), ...);
  }

  Program &Code;
  const Program &Other;
  const llvm::StringSet<> &TrustedNames;
  llvm::DenseMap<const void *, void *> Copies;
};

} // namespace

void link(Program &Code, const Program &Other, const std::string &Path,
          const llvm::StringSet<> &TrustedNames) {
  Linker(Code, Other, TrustedNames).run(Path);
}

} // namespace adppg
