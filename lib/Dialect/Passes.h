#ifndef ADPPG_LIB_DIALECT_PASSES_H
#define ADPPG_LIB_DIALECT_PASSES_H

namespace clang {
class Stmt;
} // namespace clang

namespace adppg {

class Translation;

/// Constructs of C23 that C++ lacks, or that Clang may have read differently
/// from the C compiler.
void refuseUnsupportedC23(Translation &T);
/// A node that is a u8 string or character.
void translateUtf8Literal(Translation &T, const clang::Stmt *Node);
/// The operator typeof_unqual.
void translateUnqualifiedTypeof(Translation &T);
/// Keywords that only one language has, and names that clash only in C++.
void translateNames(Translation &T);
/// The keyword _Atomic, and a node that reads or changes such an object.
void translateAtomicTypes(Translation &T);
void translateAtomicUse(Translation &T, const clang::Stmt *Node);
/// Conversions, operators and the like, from the inside out.
void translateExpressions(Translation &T);
/// Prototypes, parameters and the ends of function bodies.
void translateFunctions(Translation &T);
/// Linkage, tentative definitions and implicit int.
void translateDeclarations(Translation &T);
/// Jumps past initializers, scopes, labels and endless loops.
void translateStatements(Translation &T);
/// Structures and enumerations that C++ would scope or lay out differently.
void translateTags(Translation &T);
/// Makes the C++ compiler check the structure layouts that the analysis used.
void assertLayouts(Translation &T);

} // namespace adppg

#endif
