#include "Passes.h"
#include "Translation.h"

using namespace clang;

namespace adppg {
namespace {

/// Compilers agree on the layout of a structure without these.
bool hasAttributesOrBitFields(const RecordDecl *Record) {
  return Record->hasAttrs() ||
         llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
           return Field->hasAttrs() || Field->isBitField();
         });
}

} // namespace

void assertLayouts(Translation &T) {
  for (const auto *Record : T.Found.declarations<RecordDecl>()) {
    const TypedefNameDecl *Typedef = Record->getTypedefNameForAnonDecl();
    if (!Record->isThisDeclarationADefinition() ||
        !Record->isDefinedOutsideFunctionOrMethod() ||
        !(Record->getIdentifier() || Typedef) ||
        !hasAttributesOrBitFields(Record))
      continue;
    const std::string Type =
        Typedef ? T.nameOf(Typedef)
                : Record->getKindName().str() + " " + T.nameOf(Record);
    const CharUnits Size =
        T.Context.getTypeSizeInChars(T.Context.getRecordType(Record));
    std::string Test =
        "sizeof(" + Type + ") == " + std::to_string(Size.getQuantity());
    for (const FieldDecl *Field : Record->fields())
      if (Field->getIdentifier() && !Field->isBitField() &&
          !T.File.hasMacro(Field->getName()))
        Test += " && __builtin_offsetof(" + Type + ", " + T.nameOf(Field) +
                ") == " + std::to_string(T.Context.getFieldOffset(Field) / 8);
    T.addLastLine("static_assert(" + Test +
                  ", \"the analysis assumed another layout\");");
  }
}

} // namespace adppg
