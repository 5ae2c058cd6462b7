#include "Format.h"

using llvm::StringRef;

namespace adppg {
namespace {

constexpr StringRef NumericConversions = "diouxXbBeEfFgGaAp";

struct Conversion {
  StringRef Modifiers; ///< Flags, width, precision and length.
  char Specifier;
};

/// Removes the text up to the end of the next conversion from \p Format.
std::optional<Conversion> consumeConversion(StringRef &Format,
                                            StringRef ModifierCharacters) {
  const size_t Percent = Format.find('%');
  if (Percent == StringRef::npos)
    return std::nullopt;
  const StringRef Rest = Format.drop_front(Percent + 1);
  Format = Rest.ltrim(ModifierCharacters);
  const Conversion Next{Rest.drop_back(Format.size()),
                        Format.empty() ? '\0' : Format.front()};
  Format = Format.substr(1);
  return Next;
}

} // namespace

std::optional<FormatUses> parsePrintFormat(StringRef Format) {
  FormatUses Uses;
  while (const auto Next =
             consumeConversion(Format, "-+ #'I0123456789.*hlqLjzZt")) {
    Uses.Arguments.append(Next->Modifiers.count('*'), '-');
    const char Specifier = Next->Specifier;
    if (Specifier == 's' || Specifier == 'S')
      Uses.Arguments += 'r';
    else if (Specifier == 'n')
      Uses.Arguments += 'm';
    else if (Specifier == 'c' || NumericConversions.contains(Specifier))
      Uses.Arguments += '-';
    else if (Specifier == 'm')
      Uses.ReadsErrno = true;
    else if (Specifier != '%')
      return std::nullopt;
  }
  return Uses;
}

std::optional<FormatUses> parseScanFormat(StringRef Format) {
  FormatUses Uses;
  while (const auto Next = consumeConversion(Format, "*'I0123456789mhlqLjzt")) {
    const char Specifier = Next->Specifier;
    if (Specifier == '[') {
      // A bracket directly after "[" or "[^" is a member of the set.
      Format.consume_front("^");
      Format = Format.substr(1).split(']').second;
    }
    const bool IsOneObject = Specifier == 'n' ||
                             NumericConversions.contains(Specifier) ||
                             (Specifier == 'c' && Next->Modifiers.empty());
    if (!IsOneObject && !StringRef("%cs[").contains(Specifier))
      return std::nullopt;
    if (Specifier != '%' && !Next->Modifiers.contains('*'))
      Uses.Arguments += IsOneObject ? 'm' : 'u';
  }
  return Uses;
}

} // namespace adppg
