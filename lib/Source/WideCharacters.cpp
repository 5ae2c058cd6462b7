#include "adppg/Source/WideCharacters.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace adppg {

bool isWideCharacter(ASTContext &Context, QualType Type) {
  while (const auto *Typedef = Type->getAs<TypedefType>()) {
    const TypedefNameDecl *Name = Typedef->getDecl()->getCanonicalDecl();
    if (llvm::is_contained({"wchar_t", "char16_t", "char32_t"},
                           Name->getName()))
      return Context.getSourceManager().isInSystemHeader(Name->getLocation());
    Type = Typedef->desugar();
  }
  return false;
}

} // namespace adppg
