#include "adppg/Dialect/Dialect.h"

#include "Passes.h"
#include "Translation.h"

#include "clang/Basic/SourceManager.h"

namespace adppg {
namespace {

/// Makes the system's headers declare what they did for the C compiler.
void keepCLibrary(Translation &T) {
  const Source &File = T.File;
  bool UsesComplex = File.hasMacro("_Complex_I");
  if (File.hasMacro("__GLIBC__") && !File.hasMacro("__USE_GNU")) {
    T.require("#undef _GNU_SOURCE // as in C");
    // glibc tests __STDC_VERSION__ for these, and C++ does not define it.
    if (T.Context.getLangOpts().LangStd == clang::LangStandard::lang_c23 ||
        T.Context.getLangOpts().LangStd == clang::LangStandard::lang_gnu23) {
      T.require("#define _ISOC2X_SOURCE 1");
      if (File.hasMacro("_DEFAULT_SOURCE"))
        T.require("#define _DEFAULT_SOURCE 1");
    }
    // Under __STRICT_ANSI__, libstdc++ would hide C's <complex.h>.
    if (!T.Context.getLangOpts().GNUMode)
      T.require(UsesComplex ? "#define _ISOC11_SOURCE 1"
                            : "#define __STRICT_ANSI__ 1");
  }
  if (File.hasMacro("HUGE_VAL") || File.hasMacro("EXIT_SUCCESS"))
    T.require("#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS // C's sqrt and abs, "
              "without overloads");
  // gcc's <float.h> defines these only in C23.
  for (const char *Prefix : {"FLT", "DBL", "LDBL"})
    for (const char *Suffix : {"_NORM_MAX", "_IS_IEC_60559"})
      if (const std::string Name = std::string(Prefix) + Suffix;
          T.Context.getLangOpts().C23 && File.hasMacro("FLT_RADIX") &&
          File.hasMacro(Name))
        T.require("#define " + Name + " __" + Name + "__");
  if (UsesComplex)
    T.require("#define _GLIBCXX_CCOMPLEX // C's <complex.h>");
}

/// A header given by -include is read before any line of ours could be.
void refuseForcedHeaders(Translation &T) {
  const clang::SourceManager &SM = T.Context.getSourceManager();
  auto All = T.Context.getTranslationUnitDecl()->decls();
  auto First = llvm::find_if(
      All, [](const clang::Decl *Each) { return !Each->isImplicit(); });
  if (First != All.end() &&
      SM.isBeforeInTranslationUnit(SM.getExpansionLoc(First->getLocation()),
                                   SM.getLocForStartOfFile(SM.getMainFileID())))
    T.unsupported(First->getLocation(),
                  "a declaration that -include brings in");
}

} // namespace

bool translateDialect(Source &File, Edits &Changes) {
  if (!File.isUnderstood())
    return false;
  Translation T(File);
  refuseForcedHeaders(T);
  refuseUnsupportedC23(T);
  keepCLibrary(T);
  translateNames(T);
  translateAtomicTypes(T);
  translateExpressions(T);
  translateUnqualifiedTypeof(T);
  translateFunctions(T);
  translateDeclarations(T);
  translateStatements(T);
  // Last, as spelling a type may have given its tag a name.
  translateTags(T);
  assertLayouts(T);
  return T.finish(Changes);
}

} // namespace adppg
