// What the code generators of the loop transformations share.
#ifndef ADPPG_LIB_CODEGEN_TRANSFORMATIONS_WRITERS_H
#define ADPPG_LIB_CODEGEN_TRANSFORMATIONS_WRITERS_H

#include "Transformations.h"

namespace adppg {

/// The text that precedes the name in a declaration of a copy of \p V.
std::string printTypePrefix(const Variable &V);

/// \p T as an adppg::Integer or a pointer. Its indices must be in scope.
std::string printValue(const NamePrinter &Names, const Term *T);
std::string printLoad(const NamePrinter &Names, const MemoryReference &Ref);
std::string printStore(const NamePrinter &Names, const MemoryReference &Ref,
                       const std::string &Value);

/// Emits the run-time checks under which a loop's independence proof holds for
/// the actual addresses.
class OverlapCheckWriter {
public:
  /// \p IndexSpan is the adppg::ValueRange of the loop's own index.
  OverlapCheckWriter(const TransformationWriter &Parent,
                     const ReorderableLoop &Reorderable, std::string IndexSpan)
      : Parent(Parent), Reorderable(Reorderable),
        IndexSpan(std::move(IndexSpan)) {}

  /// The range of values of \p T, as an adppg::ValueRange.
  std::string printSpan(const Term *T) const;
  /// Completes the `if` that \p IfPrefix starts, and opens its block. \p Guards
  /// are tested as soon as it is safe to evaluate the inner loops' bounds.
  void emitChecks(std::string IfPrefix, llvm::ArrayRef<std::string> Guards,
                  LineBuffer &Out);

private:
  void addCondition(std::string Condition);
  std::string printRegion(const OverlapChecks::Region &Region) const;
  void requireDisjointAccesses();

  const TransformationWriter &Parent;
  const ReorderableLoop &Reorderable;
  std::string IndexSpan;
  std::vector<std::string> Conditions;
};

/// Emits the user's statements in loops over the lanes of a tile.
class TileWriter {
public:
  /// One generated loop over lanes.
  struct LaneLoopInfo {
    std::string Header;
    const Variable *Index;
    std::string IndexValue;
    /// Those that the statements refer to are loaded from per-lane arrays.
    const VariableSet *Privates = nullptr;
    std::string ArraySuffix, Subscripts;
    bool WritesBack = true; ///< Assigned privates are stored to their arrays.
  };
  /// The variables and expressions that the user's code in one step uses.
  struct UseSet {
    VariableSet Referenced, Declared, Assigned;
    std::vector<const Expr *> Exprs;

    UseSet() = default;
    explicit UseSet(llvm::ArrayRef<const Stmt *> Statements);
    void addUses(const Expr &Root);
    void addUses(const Stmt &Root);
  };

  TileWriter(const TransformationWriter &Parent, LineBuffer &Out)
      : Parent(Parent), Names(Parent.Names), Out(Out) {}

  /// The array of the per-lane copies of \p V.
  std::string getArrayName(const Variable &V,
                           const std::string &ArraySuffix) const {
    return Names.makeUniqueName(V.Name + ArraySuffix);
  }
  /// The array of the per-lane copies of \p Ref.
  std::string getArrayName(const MemoryReference &Ref) const {
    return Names.makeUniqueName(
        Parent.ReplacementNames.lookup(Ref.Lvalues.front()) + "_lanes");
  }
  /// Replaces the lvalues of \p Ref by \p Replacement, until unbindReference().
  void bindReference(const MemoryReference &Ref,
                     const std::string &Replacement);
  void unbindReference(const MemoryReference &Ref);
  /// Calls \p EmitBody inside \p LaneLoops, with the names in \p Uses bound to
  /// the current lane's copies.
  void emitLaneLoops(llvm::ArrayRef<LaneLoopInfo> LaneLoops, const UseSet &Uses,
                     llvm::function_ref<void()> EmitBody);
  /// Emits \p Statements as one step, which a `continue` exits.
  void quoteStatements(llvm::ArrayRef<const Stmt *> Statements);

protected:
  const TransformationWriter &Parent;
  const NamePrinter &Names;
  LineBuffer &Out;

private:
  llvm::DenseMap<const Expr *, std::string> Bindings;
};

/// Adds to \p Out the code that runs as many iterations of [\p Begin, \p End)
/// as it can in tiles, and leaves its block open. Returns the name of the
/// variable that holds the first remaining iteration. No tile runs unless \p
/// Guard holds.
std::string emitVectorizedLoop(const TransformationWriter &Parent,
                               const VectorizedLoop &Vectorized,
                               const Code &Begin, const Code &End,
                               LineBuffer &Out, const std::string &Guard = "");

/// Adds an `if` that runs \p Nest with register tiling, and the `else` for the
/// user's loop. \p RowArguments are the constructor arguments of an
/// adppg::RegisterTiler.
void emitRegisterTiledNest(const TransformationWriter &Parent,
                           const RegisterTiledNest &Nest,
                           const Code &RowArguments, LineBuffer &Out);

} // namespace adppg

#endif
