#ifndef ADPPG_LIB_FRONTEND_LOWERING_H
#define ADPPG_LIB_FRONTEND_LOWERING_H

#include "Positions.h"

#include "adppg/Program/Program.h"
#include "adppg/Source/Source.h"

#include "clang/AST/Expr.h"
#include "clang/AST/TypeOrdering.h"
#include "llvm/ADT/DenseMap.h"

#include <map>
#include <tuple>

namespace adppg::frontend {

/// Something that a function declares, and how far it is visible.
struct LocalName {
  clang::NamedDecl *Declared;
  const Stmt *Scope;
  const Function *In;
};

/// Turns Clang's tree into a Program. It makes no node that it then drops, and
/// makes the statements in the order of the text.
class Lowering {
public:
  Lowering(Source &File, Program &Code)
      : File(File), Context(File.context()), Code(Code) {}

  void lowerFile();
  Variable &variable(const clang::VarDecl &Declared);
  /// All local declarations of a name, in the order of the text.
  llvm::ArrayRef<LocalName> localsNamed(const clang::IdentifierInfo &) const;

private:
  // Declarations.cpp
  const Type *type(clang::QualType Written);
  Type describe(clang::QualType Canonical);
  void describeRecord(const clang::RecordDecl &Record, Type &Described);
  void addBounds(clang::QualType Written, std::vector<const Type *> &Bounds,
                 std::vector<const Expr *> &Effects);
  Function &function(const clang::FunctionDecl &Declared);
  void define(const clang::FunctionDecl &Definition);
  void declare(clang::Decl &Declared, Stmt &Declaration);
  void addLocalName(clang::Decl &Declared, const Stmt &Scope);

  // Statements.cpp
  Stmt *statement(const clang::Stmt *Written);
  void fillStatement(const clang::Stmt &Written, Stmt &Lowered);
  bool fillControl(const clang::Stmt &Written, Stmt &Lowered);
  bool fillJump(const clang::Stmt &Written, Stmt &Lowered);
  void fillOpaque(const clang::Stmt &Written, Stmt &Lowered);
  const Stmt *body(const clang::Stmt *Written, Stmt &Owner);
  void resolveGotos();

  // Expressions.cpp
  const Expr *expression(const clang::Expr *Written);
  const Expr *lower(const clang::Expr &Written);
  const Expr *tooDeep(const clang::Expr &Written);
  const Expr *constant(const clang::Expr &Written);
  const Expr *cast(const clang::CastExpr &Written);
  const Expr *unary(const clang::UnaryOperator &Written);
  const Expr *increment(const clang::UnaryOperator &Written);
  const Expr *complexPart(const clang::UnaryOperator &Written);
  const Expr *binary(const clang::BinaryOperator &Written);
  const Expr *conditional(const clang::AbstractConditionalOperator &Written);
  const Expr *subscript(const clang::ArraySubscriptExpr &Written);
  const Expr *member(const clang::MemberExpr &Written);
  const Expr *call(const clang::CallExpr &Written);
  const Expr *variableSize(const clang::UnaryExprOrTypeTraitExpr &Written);
  const Expr *literal(const clang::Expr &Written);
  const Expr *opaque(const clang::Expr &Written);
  /// An operand of something opaque, which may use an lvalue in any way.
  const Expr *escaping(const clang::Expr &Written);
  std::optional<int64_t> getElementOffset(const clang::InitListExpr &List,
                                          unsigned Number) const;
  void addInitializers(const clang::Expr *Written, Expr &List,
                       std::optional<int64_t> Offset);
  void addLengths(clang::QualType Written, Expr &Lowered);
  bool namesStorage(const clang::Expr &Written, unsigned Nesting = 0);
  TokenRange rangeOf(const clang::Expr &Written);
  Expr *make(Expr::Kind Is, const Type *Of, TokenRange Range,
             std::vector<const Expr *> Operands = {});
  Expr *make(Expr::Kind Is, const clang::Expr &Written,
             std::vector<const Expr *> Operands = {});
  const Expr *converted(const Expr *Value, const Type *To);

  Source &File;
  clang::ASTContext &Context;
  Program &Code;

  /// What tells types apart: kind, size, const, volatile, element, and the
  /// length or Clang's type.
  using TypeKey =
      std::tuple<Type::Kind, int64_t, bool, bool, const Type *, const void *>;
  std::map<TypeKey, const Type *> UniqueTypes;
  llvm::DenseMap<clang::QualType, const Type *> Types;
  llvm::DenseMap<const clang::Expr *, const Expr *> Lengths;
  llvm::DenseMap<const clang::VarDecl *, Variable *> Variables;
  llvm::DenseMap<const clang::FunctionDecl *, Function *> Functions;
  llvm::DenseMap<const clang::IdentifierInfo *, std::vector<LocalName>> Locals;
  /// File-scope variables whose initialisers are yet to be lowered.
  llvm::SmallVector<const clang::VarDecl *> Uninitialized;

  const Function *CurrentFunction = nullptr;
  const Stmt *CurrentStatement = nullptr;
  const Stmt *BreakTarget = nullptr, *ContinueTarget = nullptr;
  llvm::DenseMap<const clang::LabelDecl *, const Stmt *> Labels;
  std::vector<std::pair<Stmt *, const clang::LabelDecl *>> Gotos;
  unsigned StatementDepth = 0;

  unsigned ExpressionDepth = 0;
  llvm::SmallVector<const clang::Expr *> *CutOff = nullptr;
  /// Answers kept for chains of operators, which would take quadratic time.
  llvm::DenseMap<const clang::Expr *, bool> NamesStorage;
  llvm::DenseMap<const clang::Expr *, clang::SourceLocation> Beginnings;
};

} // namespace adppg::frontend

#endif
