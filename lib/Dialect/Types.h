#ifndef ADPPG_LIB_DIALECT_TYPES_H
#define ADPPG_LIB_DIALECT_TYPES_H

#include "Translation.h"
#include "adppg/Source/WideCharacters.h"

namespace adppg {

/// Declares \p Name, or with no name spells the type, for use at \p Token.
Code declaration(Translation &T, clang::QualType Type, unsigned Token,
                 const std::string &Name = "");
/// What goes between a prototype's parentheses.
Code parameterList(Translation &T, const clang::FunctionProtoType *Function,
                   unsigned Token);

/// The type of a parameter in the C++: a pointer to an array of variable length
/// is passed as a pointer to void.
clang::QualType passedType(clang::ASTContext &Context, clang::QualType Type);
/// The prototype that the file gives a function anywhere, if it does.
const clang::FunctionProtoType *
prototypeOf(const clang::FunctionDecl *Function);
/// Whether the two are one type in the C++, their own qualifiers aside.
bool isSameInCxx(clang::ASTContext &Context, clang::QualType A,
                 clang::QualType B);
/// Whether an enumerator is outside the range of int.
bool exceedsInt(const clang::EnumDecl *Enum);
/// The width of the bit-field \p Field, in bits.
unsigned getBitWidth(const clang::FieldDecl *Field);
/// Whether C++ demands an initializer for a variable of this type.
bool needsInitializer(clang::ASTContext &Context, clang::QualType Type);
/// The type without const, on itself or on its elements.
clang::QualType withoutConst(clang::ASTContext &Context, clang::QualType Type);

} // namespace adppg

#endif
