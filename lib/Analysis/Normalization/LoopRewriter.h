// The normalizations, and the means by which they change a program.
#ifndef ADPPG_LIB_ANALYSIS_NORMALIZATION_LOOPREWRITER_H
#define ADPPG_LIB_ANALYSIS_NORMALIZATION_LOOPREWRITER_H

#include "adppg/Analysis/Facts.h"
#include "adppg/Analysis/Normalization.h"

namespace adppg {

/// Changes one loop of a function, in the tree and in the source.
class LoopRewriter {
public:
  LoopRewriter(Program &Tree, const Source &File, const Facts &Known,
               const Function &Owner, const Stmt &Loop,
               NormalizationEdits &Changes)
      : Tree(Tree), File(File), Known(Known), Owner(Owner),
        Loop(makeMutable(Loop)), Changes(Changes) {}

  /// The nodes of a Program are const only to their readers.
  template <class Node> static Node &makeMutable(const Node &Original) {
    return const_cast<Node &>(Original);
  }

  /// A local with an unused name that starts with \p Name.
  Variable &createVariable(const std::string &Name, const Type &Of);
  Expr &createExpr(Expr Shape) {
    return Tree.Exprs.emplace_back(std::move(Shape));
  }
  const Expr &createLvalue(const Variable &V, TokenRange Range);
  const Expr &createLoad(const Variable &V, TokenRange Range);
  const Stmt &createDeclaration(std::vector<const Variable *> Declared);

  /// Puts the loop, with \p Before and \p After around it, in a scope of its
  /// own. The texts are the code of those statements, which no gather can
  /// precede: they may only access data that never leaves the root.
  void encloseLoop(std::vector<const Stmt *> Before, Code BeforeText,
                   const std::vector<const Stmt *> &After = {},
                   Code AfterText = {});

  Program &Tree;
  const Source &File;
  const Facts &Known; ///< From before any normalization.
  const Function &Owner;
  Stmt &Loop;
  NormalizationEdits &Changes;

private:
  std::vector<const Variable *> Created;
};

/// Replaces the assigned members of structs that the loop uses only by name.
void promoteMembers(LoopRewriter &Rewriter);

/// Moves the step that ends the loop's body into its header.
void moveStepToHeader(LoopRewriter &Rewriter);

/// Gives a loop that steps a pointer to a bound an integer index.
void addIntegerIndex(LoopRewriter &Rewriter);

} // namespace adppg

#endif
