#ifndef ADPPG_LIB_SOURCE_READER_H
#define ADPPG_LIB_SOURCE_READER_H

#include "CCompiler.h"
#include "Enumerators.h"
#include "adppg/Source/Source.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"

namespace adppg {

class ParseAction : public clang::SyntaxOnlyAction {
public:
  bool WidensAllEnumerators = false;

protected:
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override {
    return createEnumeratorRetyper(WidensAllEnumerators);
  }
};

/// Clang, set up to read a file as its C compiler does.
struct Reader {
  /// Leaves the preprocessor before the first token.
  llvm::Error open(const SourceOptions &Options, bool Quietly);

  ClangSetup Setup;
  clang::CompilerInstance Compiler;
  ParseAction Action;
};

} // namespace adppg

#endif
