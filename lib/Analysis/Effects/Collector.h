// Finds a region's effects by running it on terms in place of values.
#ifndef ADPPG_LIB_ANALYSIS_EFFECTS_COLLECTOR_H
#define ADPPG_LIB_ANALYSIS_EFFECTS_COLLECTOR_H

#include "adppg/Analysis/Effects.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Analysis/Polynomial.h"

#include <map>
#include <set>

namespace adppg {

/// Whether values of this type have terms.
inline bool isFollowed(const Type &T) { return T.isInteger() || T.isPointer(); }

struct VariableOrder {
  bool operator()(const Variable *A, const Variable *B) const {
    return A->Id < B->Id;
  }
};

/// The bytes Begin .. End - 1.
struct OffsetRange {
  int64_t Begin, End;
};

/// The bytes of an access of \p Size at \p Offset, without the multiples of
/// \p Modulus if that is not 0. Nothing if the rest is unbounded.
std::optional<OffsetRange> getResidualRange(const Polynomial &Offset,
                                            int64_t Size, int64_t Modulus);

/// The position of a cell: a private object's number, and an offset in it.
using CellKey = std::pair<int64_t, int64_t>;

/// Bytes of a private object whose contents are known.
struct Cell {
  const Type
      *Of; ///< An integer, a pointer, or the struct that it is a part of.
  int64_t Size;
  /// For a part of a struct, the shared address that it was copied from.
  const Term *Value;

  friend bool operator==(const Cell &, const Cell &) = default;
};

/// What is known at one point of the region.
struct FlowState {
  /// Values of integers and pointers; for a struct, where it was copied from.
  std::map<const Variable *, const Term *, VariableOrder> Values;
  std::set<const Variable *, VariableOrder> Assigned; ///< On every path.
  std::map<CellKey, Cell> Cells;                      ///< They do not overlap.
  std::vector<const Term *> Path; ///< Control is here just when all hold.
  const Term *Result = nullptr;   ///< What is being returned.
  bool Dead = false;
};

struct Region {
  const Function &In;
  const Stmt &At;
  const Stmt *Scope = nullptr; ///< What is declared in it is the region's own.
  const Stmt *Hoisted = nullptr;
  const FunctionSet *Skipped = nullptr;
  bool UsesSymbols = false;
};

/// What one pass learns that the next must know from the start.
struct Hindsight {
  llvm::DenseSet<const Variable *> AddressTaken;
  llvm::DenseSet<const Expr *> UnstableLoads; ///< Of memory that is written.
  /// Loads of an allocated block's address that may read another pointer.
  llvm::DenseSet<const Expr *> UnforwardedLoads;
  /// The cells that a loop reads and changes. All heap objects count as one.
  llvm::DenseSet<std::pair<const Stmt *, CellKey>> VaryingCells;
  /// Calls that would keep the loop sequential, if a flag did not skip them.
  llvm::DenseSet<const Expr *> GuardedCalls;
  llvm::DenseMap<const Variable *, bool> HasOwnName, IsStableVolatile;
  /// For large callees: whether no argument makes them access anything outside
  /// their own frames.
  struct CalleeSummary {
    bool IsSelfContained = false, SetsErrno = false;
  };
  llvm::DenseMap<const Function *, CalleeSummary> Summaries;
};

using CursorSources = llvm::MapVector<const Term *, std::vector<const Term *>>;

/// Removes from \p Found the cursors that do not follow links, and splits each
/// access, whose Base is so far a whole address, by the objects it may reach.
/// \p Stored stands for the pointers kept in the region's own memory. Returns,
/// for each former access, the index of its first part.
std::vector<size_t> resolvePointers(Terms &Make, const CursorSources &Sources,
                                    const Term *Stored, Effects &Found);

/// What \p Argument points to before it became a `void *`.
const Type &pointee(const Expr &Argument);
bool mayLeaveEarly(const Stmt &Loop);
/// Whether its form alone says how many rounds \p Loop makes.
bool runsToItsBound(const Stmt &Loop, const LoopForm &Form);

class Collector {
public:
  Collector(Context &C, const Region &Where, Hindsight &Learned);

  void iteration(const Stmt &Loop, const LoopForm &Form);
  void statement(const Stmt &S);
  const Term *value(const Expr &E);
  /// Nothing, if the pass learned something and must be run again.
  std::optional<Effects> finish();

private:
  // Variables and memory: CollectMemory.cpp.
  struct Location {
    const Variable *Tracked = nullptr; ///< A scalar that lives in Values.
    const Term *Address = nullptr;
  };
  bool canName(const Variable &V) const;
  bool isSameOnAllRanks(const Variable &V) const;
  bool isLocal(const Variable &V) const;
  bool isTracked(const Variable &V) const;
  const Term *anyValue(const Type &Of);
  const Term *current(const FlowState &State, const Variable &V);
  ScalarUse *noteUse(const Expr &Lvalue);
  Location locate(const Expr &E);
  Location locateVariable(const Expr &E);
  const Term *addressOf(const Expr &E);
  Access *record(const Term *Address, const Term *Size, const Expr &Text);
  const Term *load(const Expr &Lvalue, Location At);
  void store(const Expr &Assignment, Location At, const Term *Value);
  bool isStableVolatile(const Expr &Lvalue);
  void keepPrivately(const Expr &Source, const Term *Value);
  const Term *operand(const Expr &E);
  void initialize(const Variable &V, const Expr &Initial, const Term *Value);

  // Values in private memory: CollectCells.cpp.
  /// The value of \p Lvalue, which is at the private \p Address.
  const Term *loadPrivate(const Expr &Lvalue, const Term *Address);
  /// Notes a store to any \p Address. \p Value is the result of operand().
  void storeCell(const Term *Address, const Type &Of, const Term *Value);
  /// Forgets the cells that a write of \p Size bytes at \p Address may change.
  void invalidateCells(const Term *Address, const Term *Size);
  void eraseCells(int64_t Object, OffsetRange Bytes);
  /// Forgets all cells of the private \p Object.
  void discardObject(const Term *Object);
  /// A new private object with the values of a braced list.
  const Term *createInitializedObject(const Expr &List);
  void mergeCells(const Term *CameOtherWay, const FlowState &Other);
  /// Makes the cells that \p Loop is known to change stand for any value.
  void generalizeCells(const Stmt &Loop);
  /// Makes \p Head, the state at the start of each iteration of \p Loop, cover
  /// \p From too. The loop's reads are those from \p FirstRead on.
  void joinCells(const Stmt &Loop, size_t FirstRead, const FlowState &From,
                 FlowState &Head);
  /// Returns false if no term can stand for all values of \p Varying.
  bool generalizeCell(Cell &Varying);

  // Values in shared memory: CollectLoads.cpp.
  /// The term for the value that the last recorded access reads.
  const Term *getLoadedValue(const Expr &Lvalue, const Term *Address);
  /// Finds the loads whose terms a write invalidates. \p FirstParts is the
  /// result of resolvePointers().
  void checkLoads(llvm::ArrayRef<size_t> FirstParts);

  // Operators: CollectExpr.cpp.
  const Term *assign(const Expr &E);
  const Term *unary(const Expr &E);
  const Term *binary(const Expr &E);
  const Term *arithmetic(Operator Op, const Type &Of, const Term *A,
                         const Term *B);
  const Term *advance(const Term *Pointer, const Type &To, const Term *Count,
                      bool Backward);
  const Term *convert(const Term *Value, const Type &From, const Type &To,
                      const Expr &At);
  const Term *condition(const Expr &E);
  const Term *branch(const Term *If, llvm::function_ref<const Term *()> Then,
                     llvm::function_ref<const Term *()> Else);
  const Term *sizeOf(const Type &T);
  const Term *lengthOf(const Type &Array);
  void bindLength(const Expr &Length);

  // Loops: CollectLoop.cpp.
  void loop(const Stmt &S);
  void loopBody(const Stmt &S);
  const Term *generalizeResult(const Term *Result);
  void noteGivens();
  const Term *lastIndex(const LoopForm &Form);
  /// The values that the body of an inner loop sees, or null if not known.
  const Term *createInnerIndex(const LoopForm &Form, const Term *First,
                               bool MayExitEarly);
  const Term *indexAfter(const Stmt &Loop, const Term *Index, bool Counted);
  const Term *stepOf(const LoopForm &Form);
  void forget(const VariableSet &Variables, const Stmt *Loop);
  void feedCursors(const FlowState &From, const FlowState &Head,
                   const VariableSet &Variables);

  // Variables that step beside an index: CollectInduction.cpp.
  class StrideFinder;
  Strides findStrides(const Stmt &Loop, const LoopForm &Form,
                      llvm::ArrayRef<const Variable *> Among);
  const Term *countRounds(const Term *First, const Term *Last, int64_t Step);
  void moveInductions(const Strides &Steady, const Term *Rounds,
                      const FlowState &From, FlowState &Into);
  void followSplitInductions(const Stmt &Loop, const LoopForm &Form);

  // Branches and jumps: CollectStmt.cpp.
  void switchStatement(const Stmt &S);
  void caseLabel(const Stmt &S);
  void gotoStatement(const Stmt &S);
  void jump(const Stmt &S, const Stmt *Target);
  void land(const Stmt *Target, Stmt::Kind By);
  void refuseBackwardJumps(const Stmt &Scope);
  void assume(const Term *Condition);
  void merge(FlowState Other);

  // Calls: CollectCall.cpp.
  using Arguments = llvm::ArrayRef<const Term *>;
  void forgetStatics(VariableSet Variables);
  const Term *call(const Expr &E);
  const Term *callThrough(const Term *Pointer, const Expr &E,
                          llvm::ArrayRef<const Expr *> Written, Arguments With);
  const Term *skipCall(const Expr &E);
  /// Follows a call of each of \p Targets, as alternatives.
  const Term *callAnyOf(llvm::ArrayRef<const Function *> Targets, const Expr &E,
                        llvm::ArrayRef<const Expr *> Written, Arguments With);
  /// A variable from before the loop that must be nonzero for control to be
  /// here, or null.
  const Variable *findGuardingFlag();
  const Term *callFunction(const Function &F, const Expr &E,
                           llvm::ArrayRef<const Expr *> Written,
                           Arguments With);
  const Term *expand(const Function &F, const Expr &E,
                     llvm::ArrayRef<const Expr *> Written, Arguments With);
  void summarizeCallee(const Function &F, const Expr &E,
                       llvm::ArrayRef<const Expr *> Written);

  // The C library: CollectLibrary.cpp.
  const Term *callLibrary(const Function &F, const LibraryFunction &Does,
                          const Expr &E, llvm::ArrayRef<const Expr *> Written,
                          Arguments With);
  /// \p Uses has a letter of LibraryFunction::Arguments for each argument.
  void useArguments(const LibraryFunction &Does, std::string_view Uses,
                    const Expr &Call, llvm::ArrayRef<const Expr *> Written,
                    Arguments With);
  void useArgument(char How, const Expr &Argument, const Term *Pointer,
                   const Term *Bytes);
  /// Returns the pointer to an element that the comparator may receive.
  const Term *callComparator(const Function &F, const Expr &E,
                             llvm::ArrayRef<const Expr *> Written,
                             Arguments With);
  /// Accounts for what a function that forwards its variable arguments to
  /// vfprintf or the like may do with them.
  void useVariableArguments(llvm::ArrayRef<const Expr *> Written,
                            Arguments With);
  void releaseBlock(const Expr &Call, const Term *Pointer);

  // Pointers as bytes or as values: CollectPointerBytes.cpp.
  void notePointerConversion(const Expr &Conversion, const Term *Pointer);
  void noteLvalueAccess(const Expr &Lvalue, const Term *Address, bool Writes);
  void noteByteAccess(const Expr &Pointer, const Term *Address, bool Reads,
                      bool Writes);
  void notePointerComparison(const Expr &Comparison, const Term *Left,
                             const Term *Right);
  void noteEscape(const Term *Pointer, const Variable *Holder = nullptr);
  void findEscapingBases();
  /// Rejects the noted uses that would expose one rank's addresses.
  void checkPointerBytes();
  Position getRegionPosition(const Expr &E) const;

  // What is out of sight: CollectHidden.cpp.
  bool isFoundBySymbol(const Variable &V) const;
  /// False if \p F is not just declared pure, or could read too much.
  bool callPure(const Function &F, const Expr &E,
                llvm::ArrayRef<const Expr *> Written, Arguments With);

  void refuse(DiagnosticKind Kind, Position At, std::string Reason,
              bool HidesEffects = false);
  void requireSharedMemory(Position At, std::string Reason);

  Context &C;
  Terms &Make;
  const Region &Where;
  Hindsight &Learned;
  bool MustRepeat = false;
  Effects Found;
  FlowState Now;

  struct Jump {
    const Stmt *From, *Target;
    FlowState State;
  };
  struct Frame {
    const Function *Callee;
    const Expr *Call;
    std::vector<const Term *> Parameters; ///< Of a recursive function.
    /// The object for the struct that it returns or, if it is recursive, the
    /// cursor for the pointers.
    const Term *Result = nullptr;
  };
  std::vector<Jump> Jumps;
  std::vector<Frame> Frames;
  std::vector<FlowState> Switches;
  std::vector<EnclosingLoop> Loops;
  CursorSources Sources;
  const Term *Stored;   ///< The cursor for pointers kept in private memory.
  const Term *Anything; ///< Stands for values that are not followed.
  llvm::DenseMap<const Expr *, const Term *> Lengths;
  llvm::DenseMap<const Expr *, const Term *> SubscriptAt;
  struct SharedLoad {
    const Expr *Lvalue;
    const Term *Value;
    bool IsForwarded; ///< It reads what an earlier store wrote.
  };
  std::vector<SharedLoad> Loads;
  /// The accesses that store a private block's address.
  llvm::SetVector<size_t> PrivateStores;
  /// The bases of the structs whose copies are followed as the original.
  llvm::DenseSet<const Term *> CopiedBases;
  std::vector<CellKey> CellReads;
  /// The private objects that are written; 0 stands for any.
  llvm::DenseSet<int64_t> WrittenObjects;
  /// The index of the split loop, if each iteration may have its own copy.
  const Variable *LocalIndex = nullptr;
  bool TakesIndexAddress = false;
  /// A call that reads errno, which a thread has right only if its own
  /// iteration set it, as before an error exit.
  struct ErrorReport {
    Obstacle Cause;
    std::vector<const Term *> Path;
  };
  /// Those that no end of the program has followed yet.
  std::vector<ErrorReport> ErrorReports;
  /// Large callees that this pass has written out once, for their cost.
  FunctionSet ExpandedCallees;
  struct PointerUse {
    const Term *Pointer;
    Position Where;
  };
  /// Pointers to memory that is used both with and without pointers in its
  /// type.
  std::vector<const Term *> PunnedPointers;
  std::vector<PointerUse> ByteReads, ByteWrites, ComparedPointers;
  /// Signed induction variables whose increments wrap.
  llvm::DenseSet<const Variable *> WrappingInductions;
  size_t Touches = 0; ///< Counts uses of anything outside the callee.
  const Term *LoopCost;
  int64_t Operations = 0;
  size_t Steps = 0;
  unsigned Visits = 0;
};

} // namespace adppg

#endif
