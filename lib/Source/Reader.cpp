#include "Reader.h"

#include "CompilerMacros.h"

#include "clang/Basic/Version.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace adppg {
namespace {

constexpr const char *OwnAtomics = R"(#include <stdint.h>
#undef __CLANG_STDATOMIC_H
#pragma push_macro("__STDC_HOSTED__")
#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0
#include <stdatomic.h>
#pragma pop_macro("__STDC_HOSTED__")
)";

/// \p Compiler takes \p Client; with none, it prints its diagnostics.
void createDiagnostics(CompilerInstance &Compiler, DiagnosticConsumer *Client) {
#if CLANG_VERSION_MAJOR < 20
  Compiler.createDiagnostics(Client);
#else
  Compiler.createDiagnostics(*llvm::vfs::getRealFileSystem(), Client);
#endif
}

/// gcc follows C23's rule in every mode from version 13, and Clang in C23 from
/// version 20.
bool widensAllEnumerators(const ClangSetup &Setup) {
  if (const long ClangVersion = Setup.getMacroValue("__clang_major__"))
    return ClangVersion >= 20 &&
           Setup.getMacroValue("__STDC_VERSION__") > 201710;
  return Setup.getMacroValue("__GNUC__") >= 13;
}

} // namespace

llvm::Error Reader::open(const SourceOptions &Options, bool Quietly) {
  if (llvm::Error Failure = imitateCompiler(Options, Quietly).moveInto(Setup))
    return Failure;
  Action.WidensAllEnumerators = widensAllEnumerators(Setup);
  std::vector<const char *> Words;
  Words.reserve(Setup.CommandLine.size());
  for (const std::string &Word : Setup.CommandLine)
    Words.push_back(Word.c_str());
  CreateInvocationOptions How;
  if (Quietly) {
    createDiagnostics(Compiler, new IgnoringDiagConsumer);
    How.Diags = &Compiler.getDiagnostics();
  }
  std::shared_ptr<CompilerInvocation> Invocation = createInvocation(Words, How);
  auto Refuse = [&] {
    return llvm::createStringError("cannot read '" + Options.Path +
                                   "' with these options");
  };
  if (!Invocation)
    return Refuse();

  // The locks of Clang's omp.h have other sizes.
  if (const std::string Theirs = Setup.CompilerHeaders + "/omp.h";
      llvm::sys::fs::exists(Theirs))
    Invocation->getPreprocessorOpts().addRemappedFile(
        Invocation->getHeaderSearchOpts().ResourceDir + "/include/omp.h",
        Theirs);

  // Clang's stdatomic.h defers to gcc's, whose macros it cannot parse. This
  // sends it back to its own definitions.
  if (const std::string Theirs = Setup.CompilerHeaders + "/stdatomic.h";
      llvm::sys::fs::exists(Setup.CompilerHeaders + "/stdint-gcc.h"))
    Invocation->getPreprocessorOpts().addRemappedFile(
        Theirs, llvm::MemoryBuffer::getMemBuffer(OwnAtomics).release());

  Compiler.getInvocation() = *Invocation;
  if (!Quietly)
    createDiagnostics(Compiler, nullptr);
  if (!Compiler.createTarget() ||
      !Action.BeginSourceFile(Compiler, Compiler.getFrontendOpts().Inputs[0]))
    return Refuse();
  adoptCompilerMacros(Compiler.getPreprocessor(), Setup.CompilerMacros);
  return llvm::Error::success();
}

} // namespace adppg
