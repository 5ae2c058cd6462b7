#include "Enumerators.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace adppg {
namespace {

class EnumeratorRetyper : public ASTConsumer {
public:
  explicit EnumeratorRetyper(bool WidensAll) : WidensAll(WidensAll) {}

  void HandleTagDeclDefinition(TagDecl *Tag) override {
    auto *Enum = dyn_cast<EnumDecl>(Tag);
    if (!Enum || Enum->isFixed() || Enum->isInvalidDecl())
      return;
    ASTContext &Context = Enum->getASTContext();
    const unsigned IntWidth = Context.getIntWidth(Context.IntTy);
    auto FitsInt = [&](const EnumConstantDecl *Constant) {
      const llvm::APSInt Value = Constant->getInitVal();
      return Value.isNegative() ? Value.isSignedIntN(IntWidth)
                                : Value.isIntN(IntWidth - 1);
    };
    if (llvm::all_of(Enum->enumerators(), FitsInt))
      return;
    for (EnumConstantDecl *Constant : Enum->enumerators()) {
      const QualType Type = !WidensAll && FitsInt(Constant)
                                ? QualType(Context.IntTy)
                                : Enum->getIntegerType();
      llvm::APSInt Value =
          Constant->getInitVal().extOrTrunc(Context.getIntWidth(Type));
      Value.setIsSigned(Type->isSignedIntegerType());
      Constant->setInitVal(Context, Value);
      Constant->setType(Type);
    }
  }

private:
  bool WidensAll;
};

} // namespace

std::unique_ptr<ASTConsumer> createEnumeratorRetyper(bool WidensAll) {
  return std::make_unique<EnumeratorRetyper>(WidensAll);
}

} // namespace adppg
