#ifndef ADPPG_ANALYSIS_EFFECTS_H
#define ADPPG_ANALYSIS_EFFECTS_H

#include "adppg/Analysis/Context.h"
#include "adppg/Analysis/LoopForm.h"

#include "llvm/ADT/MapVector.h"

namespace adppg {

/// One loop around an access.
struct EnclosingLoop {
  const Term *Index = nullptr;
  unsigned Visit = 0; ///< Tells apart loops that share an index term.

  friend bool operator==(EnclosingLoop, EnclosingLoop) = default;
};

/// A use of memory that exists outside the region. It errs towards more.
struct Access {
  /// An Address, or a pointer that is an Entry, Loaded, Cursor or Unknown.
  const Term *Base = nullptr;
  const Term *Offset = nullptr, *Size = nullptr; ///< In bytes.
  bool Reads = false, Writes = false, Frees = false;
  /// It happens just when all of these hold.
  std::vector<const Term *> Conditions;
  std::vector<EnclosingLoop> Loops; ///< Counted inner loops, outermost first.
  const Type *Of = nullptr;         ///< Null for a library's run of bytes.
  const Update *Combines = nullptr;
  /// How the library uses an array as a string, from its start.
  enum class String : uint8_t { No, Replaces, Uses };
  String AsString = String::No;
  bool MayKeep = false; ///< A write that may well store the value it finds.
  std::vector<const Term *> Subscripts; ///< As written, for a[i][j].
  const Expr *Text = nullptr;           ///< The lvalue or argument.
  const Expr *Call = nullptr; ///< The call in the region that leads to it.
  /// The library call that uses Text, if its 'n' arguments give the byte count.
  const Expr *SizedCall = nullptr;

  /// Whether its bytes can be listed before the region runs.
  bool isInspectable() const {
    return !Base->Guessed && !Offset->Guessed && !Size->Guessed;
  }
  /// Whether it happens wherever its exact conditions and loops say.
  bool isCertain() const;
  bool loadsPointer() const { return Reads && Of && Of->isPointer(); }
  Position where() const { return (Call ? Call : Text)->Range.First; }
};

/// Whether \p First, which is earlier in the text, happens whenever \p Later
/// does.
bool happensBefore(const Access &First, const Access &Later);

/// The use of a scalar variable that is declared outside the region.
struct ScalarUse {
  /// A read that may see the value from before the region or iteration.
  const Expr *ExposedRead = nullptr;
  /// The assignments that may be the first; null for one in a callee.
  llvm::SetVector<const Expr *> FirstAssignments;
  bool IsRead = false, AlwaysAssigned = false;
  /// The updates that name it; null stands for any other use.
  llvm::SetVector<const Update *> Updates;
  bool UpdatedInCallee = false;
  Position Assigned; ///< Where in the region it first is, if anywhere.

  bool isAssigned() const { return Assigned.isValid(); }
};

/// Something that keeps a loop in order.
struct Obstacle {
  DiagnosticKind Kind = DiagnosticKind::Unsupported;
  Position Where;
  std::string Reason;
  bool HidesEffects = false; ///< The accesses and scalars may be incomplete.
  /// It only keeps the iterations from running in separate address spaces.
  bool AllowsSharedMemory = false;
};

/// A pointer whose value, and not only its target, outlives the iteration.
struct EscapingPointer {
  const Term *Base = nullptr;
  const Variable *Holder = nullptr; ///< Null unless a scalar receives it.
};

/// A call that depends on a variable, which is tested before the loop runs: a
/// pointer to one of Targets or, if there are none, a flag that must be zero,
/// so that the call is skipped.
struct IndirectCall {
  const Variable *Pointer = nullptr;
  std::vector<const Function *> Targets;
};

/// How far each round of a loop moves some variables; pointers, in bytes.
using Strides = llvm::MapVector<const Variable *, const Term *>;

/// What a region of code does, its callees included.
struct Effects {
  const Term *Index = nullptr;  ///< Of the loop, if the region is an iteration.
  std::vector<Access> Accesses; ///< In the order of the text.
  llvm::MapVector<const Variable *, ScalarUse> Scalars;
  /// Every pointer that each cursor in the accesses may equal.
  llvm::MapVector<const Term *, std::vector<const Term *>> Cursors;
  Strides Inductions; ///< Those of the form's that ranks can work out.
  /// Conditions that very likely hold when the region starts.
  std::vector<const Term *> Givens;
  std::vector<Obstacle> Obstacles;
  std::vector<IndirectCall> IndirectCalls;
  std::vector<EscapingPointer> EscapingPointers;
  std::vector<const Expr *> SkippedCalls;
  /// Those of callees and of other files, which only their symbols locate.
  VariableSet HiddenStatics;
  /// One that is only declared pure or const, and so may read any other file's
  /// variables. It is const only if they all are.
  const Function *PureCallee = nullptr;
  const Term *Cost = nullptr; ///< In simple operations, roughly.
  bool HasOutput = false, Exits = false, Aborts = false, SetsErrno = false;
  bool SetsSigngam = false;
  /// It takes the address of a library's function, which differs between
  /// processes even if they share memory.
  bool TakesLibraryAddress = false;

  bool isComplete() const {
    return llvm::none_of(Obstacles,
                         [](const Obstacle &O) { return O.HidesEffects; });
  }
};

using FunctionSet = llvm::DenseSet<const Function *>;

/// One iteration of a counted loop in function \p In. \p Hoisted, if given, is
/// an inner loop that will run around this one instead.
Effects iterationEffects(Context &C, const Function &In, const Stmt &Loop,
                         const LoopForm &Form, const Stmt *Hoisted = nullptr);

/// Code that runs once, where \p At stands: \p Expressions, or if there are
/// none, \p At itself. Calls of \p Skipped functions are only listed; a null
/// element stands for the region's own calls through pointers.
Effects sequentialEffects(Context &C, const Function &In, const Stmt &At,
                          llvm::ArrayRef<const Expr *> Expressions,
                          const FunctionSet &Skipped);

/// Whether code just before \p At, in function \p In, can name \p V, given that
/// \p At or one of its callees does. It can reach any of the file's globals and
/// any external one, wherever they are declared.
bool isNameable(const Context &C, const Variable &V, const Function &In,
                const Stmt &At);
/// Whether \p V is a static local of another function, or a global that is not
/// declared before the end of \p Func.
bool isStaticOutOfScope(const Context &C, const Variable &V,
                        const Function &Func);

/// Whether \p Write may change a \p Read at \p Address, other than by an alias.
bool mayOverwrite(Terms &Make, const Access &Write, const Term *Address,
                  const Type &Read);

/// The variable from which the pointer or address \p Base is reached, or null.
const Variable *rootVariable(const Term *Base);

/// Where a base starts from, and how many pointers are loaded on the way. The
/// analysis takes different families to be different memory.
using Family = std::pair<const Term *, unsigned>;
Family familyOf(const Term *Base);

} // namespace adppg

#endif
