// The types and reductions that MPI supports.
#include "adppg/Plan/SpmdLoop.h"

namespace adppg::plain {

bool hasMpiDatatype(const Type &T) {
  if (T.Is == Type::Kind::Bool)
    return true;
  if (T.Is == Type::Kind::Complex && T.Element)
    return T.Element->Spelling == "float" || T.Element->Spelling == "double";
  constexpr llvm::StringRef SupportedTypes[] = {
      "char",           "signed char",   "unsigned char", "short",
      "unsigned short", "int",           "unsigned",      "unsigned int",
      "long",           "unsigned long", "long long",     "unsigned long long",
      "float",          "double",        "long double"};
  return llvm::is_contained(SupportedTypes, T.Spelling);
}

bool hasMpiReduction(Combine Op, const Type &T) {
  return hasMpiDatatype(T) &&
         (T.Is == Type::Kind::Bool || Op != Combine::Extreme);
}

bool startsFromIdentity(Combine Op, const Type &T) {
  return T.Is == Type::Kind::Bool ||
         llvm::is_contained({Combine::Add, Combine::Multiply, Combine::BitAnd,
                             Combine::BitOr, Combine::BitXor},
                            Op);
}

} // namespace adppg::plain
