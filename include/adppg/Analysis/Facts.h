#ifndef ADPPG_ANALYSIS_FACTS_H
#define ADPPG_ANALYSIS_FACTS_H

#include "adppg/Program/Program.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

#include <map>

namespace adppg {

using VariableSet = llvm::SetVector<const Variable *>;

/// What holds of a whole file, wherever control is.
class Facts {
public:
  /// \p WholeProgram says that \p Code is all that will be linked, apart from
  /// the C library.
  Facts(const Program &Code, bool WholeProgram);

  /// Whether a pointer to \p V may exist that code of this file did not just
  /// take in order to use it there.
  bool escapes(const Variable &V) const {
    return (V.External && (!WholeProgram || V.InSystemHeader)) ||
           V.HasCleanup || Escaped.contains(&V);
  }
  /// Whether \p V keeps its initial value.
  bool isNeverWritten(const Variable &V) const {
    return V.Of->Const || (!escapes(V) && !Written.contains(&V));
  }
  /// The statement that declares a local; null for parameters and globals.
  const Stmt *declaration(const Variable &V) const {
    return Declarations.lookup(&V);
  }
  /// The locals and parameters of \p F.
  llvm::ArrayRef<const Variable *> locals(const Function &F) const {
    return of(F).Locals;
  }
  /// The variables that may be assigned by name, in callees too.
  VariableSet assignedBy(const Stmt &S) const;
  VariableSet assignedBy(const Expr &Root) const;
  /// By the test, body or step of \p Loop.
  VariableSet assignedInRound(const Stmt &Loop) const;

  llvm::ArrayRef<const Function *> callees(const Function &F) const {
    return of(F).Callees.getArrayRef();
  }
  struct CallSite {
    const Expr *Call;
    const Stmt *In; ///< The innermost statement.
    const Function *Caller;
  };
  /// Those that name \p F.
  llvm::ArrayRef<CallSite> callsOf(const Function &F) const {
    return of(F).Calls;
  }
  /// \p F and all that it calls by name, at any depth.
  const llvm::SetVector<const Function *> &reachable(const Function &F) const;
  /// The functions that \p S calls or names, and all that those reach.
  llvm::SetVector<const Function *> findReachable(const Stmt &S) const;
  bool isRecursive(const Function &F) const;
  /// Whether \p F has labels or calls setjmp.
  bool isUnstructured(const Function &F) const { return of(F).Unstructured; }
  /// Whether control can reach \p Label from outside \p Region.
  bool isEnteredFromOutside(const Stmt &Label, const Stmt &Region) const;
  /// Whether \p S ends a ({ ... }), and so gives its value.
  bool givesValue(const Stmt &S) const { return Valued.contains(&S); }
  /// Whether nothing uses the value of \p Call.
  bool isResultUnused(const Expr &Call) const {
    return Discarded.contains(&Call);
  }
  /// The functions whose address is taken.
  llvm::ArrayRef<const Function *> pointedTo() const {
    return PointedTo.getArrayRef();
  }
  /// Whether the file names this function or variable of the C library.
  bool namesLibrary(std::string_view Name) const {
    return LibraryNames.contains(Name);
  }
  /// Whether this file or another may read errno.
  bool readsErrno() const { return ReadsErrno; }
  /// Whether every function of the program is defined here or was linked in.
  bool seesAllCode() const { return WholeProgram; }
  /// Whether this file alone is the program.
  bool isWholeProgram() const { return WholeProgram && !HasOtherFiles; }
  /// Whether all the code that can run is in sight: no exit handler, for one.
  bool isClosed() const { return Closed; }
  /// Whether \p Root changes nothing, so that it may be evaluated more or less
  /// often than written.
  bool isPure(const Expr &Root) const;
  bool isPure(const Function &Root) const;
  /// Whether \p Root, or a function that it calls, may name any of \p
  /// Variables.
  bool mayNameAny(const Expr &Root, const VariableSet &Variables) const;

  /// What a piece of code does first with a variable.
  struct FirstUse {
    bool Reads = false; ///< May read the value that it came with.
    bool Kills = false; ///< Overwrites it on every path that falls out the end.
    bool Jumps = false; ///< May break or continue without overwriting it.

    FirstUse &then(const FirstUse &Next) {
      if (!Kills) {
        Reads |= Next.Reads;
        Jumps |= Next.Jumps;
        Kills = Next.Kills;
      }
      return *this;
    }
  };

  /// Liveness keeps its answers here, or a long function with many loops would
  /// take quadratic time: of a statement and those after it in its scope.
  mutable llvm::DenseMap<std::pair<const Variable *, const Stmt *>, FirstUse>
      FirstUses;

private:
  struct FunctionFacts {
    llvm::SetVector<const Function *> Callees;
    std::vector<CallSite> Calls;
    VariableSet AssignedStatics;
    std::vector<const Variable *> Locals;
    bool Unstructured = false;
    /// Stores to memory or statics, or does something unknown.
    bool HasEffects = false;
  };
  const FunctionFacts &of(const Function &F) const {
    return Functions.find(&F)->second;
  }
  void scan(const Function &F);
  void scan(const Expr &Root);
  void noteDiscardedOperands(const Expr &E);
  void noteAssigned(const Expr &E, VariableSet &Assigned) const;

  llvm::DenseMap<const Function *, FunctionFacts> Functions;
  mutable std::map<const Function *, llvm::SetVector<const Function *>> Reach;
  llvm::DenseSet<const Variable *> Escaped, Written;
  llvm::DenseMap<const Variable *, const Stmt *> Declarations;
  llvm::DenseMap<const Stmt *, std::vector<const Stmt *>> Gotos;
  llvm::DenseSet<const Stmt *> Valued;
  llvm::DenseSet<const Expr *> Discarded;
  llvm::SetVector<const Function *> PointedTo;
  llvm::DenseSet<llvm::StringRef> LibraryNames;
  bool WholeProgram, Closed, ReadsErrno, HasOtherFiles = false;
};

} // namespace adppg

#endif
