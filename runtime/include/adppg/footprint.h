// Describing the bytes that a statement accesses.
#ifndef ADPPG_FOOTPRINT_H
#define ADPPG_FOOTPRINT_H

#include "expr.h"

namespace adppg {

/// The base address of an access. The access stays inside the object that it
/// points into.
class BasePointer {
public:
  static constexpr Integer UnknownSize = -1, NoLink = -1;

  Integer Address;
  /// The size in bytes of the variable at Address, if known.
  Integer Size = UnknownSize;
  /// The index in the AccessDescriptor of a loaded pointer or a cursor.
  Integer LinkIndex = NoLink;

  BasePointer(const volatile void *Pointer)
      : Address(reinterpret_cast<Integer>(Pointer)) {}
};

/// A named variable of \p Size bytes, whose extent needs no lookup.
inline BasePointer getVariableBase(const volatile void *Address, Integer Size) {
  BasePointer Result(Address);
  Result.Size = Size;
  return Result;
}

/// The length of a variable-length array, from its size and an element's.
constexpr Integer getArrayLength(Integer ArraySize, Integer ElementSize) {
  return ElementSize ? ArraySize / ElementSize : 0;
}

/// Bytes that an iteration accesses.
class MemoryRange {
public:
  BasePointer Base;
  Expr Offset, Size;
};

/// \p Size bytes at \p Offset bytes from \p Base.
inline MemoryRange getByteRange(BasePointer Base, Expr Offset, Expr Size) {
  return {Base, Offset, Size};
}

namespace detail {

/// The sizes in bytes of a type's innermost elements, and of the whole array.
template <class Type> struct ArrayTraits {
  static constexpr Integer ElementSize = sizeof(Type),
                           TotalSize = BasePointer::UnknownSize;
};
template <> struct ArrayTraits<void> : ArrayTraits<char> {};
template <> struct ArrayTraits<const void> : ArrayTraits<char> {};
template <class Type> struct ArrayTraits<Type &> : ArrayTraits<Type> {};
template <class Type> struct ArrayTraits<Type[]> {
  static constexpr Integer ElementSize = ArrayTraits<Type>::ElementSize,
                           TotalSize = BasePointer::UnknownSize;
};
template <class Type, decltype(sizeof 0) Count>
struct ArrayTraits<Type[Count]> {
  static constexpr Integer ElementSize = ArrayTraits<Type>::ElementSize;
  // A trailing member of one element is the pre-C99 flexible array idiom.
  static constexpr Integer TotalSize = Count > 1 ? Integer(Count * sizeof(Type))
                                                 : BasePointer::UnknownSize;
};

template <class Type>
MemoryRange getElementRange(Type *Array, Integer TotalSize, Expr Index) {
  constexpr Integer Size = ArrayTraits<Type>::ElementSize;
  return {getVariableBase(Array, TotalSize), Index * Size, Size};
}

/// The recorded footprint of one statement.
struct AccessDescriptor;

enum class AccessKind {
  Read,
  Write,
  Update,
  Private,
  LastPrivate,
  Reduction,
  Logged
};

Expr loadInteger(AccessDescriptor &, const MemoryRange &Source, Integer Size,
                 bool IsSigned) noexcept;
BasePointer loadPointer(AccessDescriptor &, const MemoryRange &Source,
                        Expr Condition) noexcept;
BasePointer createCursor(AccessDescriptor &) noexcept;
void addPointsTo(AccessDescriptor &, BasePointer Cursor, BasePointer Pointee,
                 Expr Offset) noexcept;
void addAccess(AccessDescriptor &, AccessKind Kind, const MemoryRange &Target,
               Expr Condition) noexcept;

} // namespace detail

/// Element \p Index of an array or pointer, counted in its innermost elements.
/// The base of an array is that of getVariableBase().
template <class Type>
ADPPG_INLINE MemoryRange getElementRange(Type &&ArrayOrPointer, Expr Index) {
  return detail::getElementRange(ArrayOrPointer,
                                 detail::ArrayTraits<Type>::TotalSize, Index);
}

/// The value of a parameter of a footprint's text.
class FootprintArgument {
public:
  /// An integer, or an address.
  Integer Value;
  /// Expr::NodeIndex for an integer, and BasePointer::Size for an address.
  Integer Size;
  /// The unit of subscripts in bytes; 0 for an integer.
  Integer ElementSize;

  /// An integer, or an array or pointer as for getElementRange().
  template <class Type>
  ADPPG_INLINE FootprintArgument(const Type &Variable)
      : FootprintArgument(Variable, detail::ArrayTraits<Type>::TotalSize) {}
  ADPPG_INLINE FootprintArgument(BasePointer Base)
      : Value(Base.Address), Size(Base.Size), ElementSize(1) {}

private:
  template <class Type>
  ADPPG_INLINE FootprintArgument(Type *Array, Integer TotalSize)
      : Value(reinterpret_cast<Integer>(Array)), Size(TotalSize),
        ElementSize(detail::ArrayTraits<Type>::ElementSize) {}
  ADPPG_INLINE FootprintArgument(Expr Number, Integer)
      : Value(Number.Value), Size(Number.NodeIndex), ElementSize(0) {}
};

namespace detail {
// These do nothing if the descriptor is null.
void describe(AccessDescriptor *, const char *Text,
              const FootprintArgument *Arguments) noexcept;
Expr evaluateInteger(AccessDescriptor *, const char *Text) noexcept;
MemoryRange evaluateRange(AccessDescriptor *, const char *Text) noexcept;
} // namespace detail

/// The accesses of a statement. All may be over-approximations, except
/// addWrite(). \p Condition restricts an access to the iterations where it
/// holds. An access ranges over every index that its range and condition refer
/// to.
class Footprint {
public:
  Footprint(const Footprint &) = delete;
  Footprint &operator=(const Footprint &) = delete;

  /// Adds the accesses that \p Text describes. Generated code uses this form
  /// because a string takes no time to compile; the runtime parses it once.
  /// Each statement ends with a semicolon:
  ///
  ///     given NAME, ...          Binds the names to \p Arguments.
  ///     NAME = EXPRESSION        Defines a name.
  ///     read RANGE [if CONDITION]      addRead(); likewise write and update.
  ///     pointsTo(CURSOR, POINTER, OFFSET)
  ///
  /// A range is `ARRAY[INDEX]`, or `ARRAY[FIRST : COUNT]` for several elements;
  /// `bytes(POINTER)` is an array of bytes. An expression has C's binary
  /// operators, with the arithmetic of Expr, and these functions:
  ///
  ///     parallelIndex()  innerIndex(FIRST, LAST[, STEP])  hasIterations(INDEX)
  ///     loadSigned(RANGE)  loadUnsigned(RANGE)  loadPointer(RANGE)  cursor()
  ///     unknown()  bounded(VALUE, LOW, HIGH)  select(CONDITION, THEN, ELSE)
  ///     wrapSigned(VALUE, BITS)  wrapUnsigned(VALUE, BITS)
  ///
  /// A name is valid until another Footprint is described.
  template <decltype(sizeof 0) Count>
  ADPPG_INLINE void describe(const char *Text,
                             const FootprintArgument (&Arguments)[Count]) {
    detail::describe(Descriptor, Text, Arguments);
  }
  ADPPG_INLINE void describe(const char *Text) {
    detail::describe(Descriptor, Text, nullptr);
  }
  /// The value of the expression \p Text, over the names of describe().
  ADPPG_INLINE Expr evaluateInteger(const char *Text) {
    return detail::evaluateInteger(Descriptor, Text);
  }
  ADPPG_INLINE MemoryRange evaluateRange(const char *Text) {
    return detail::evaluateRange(Descriptor, Text);
  }

  /// Returns the index of an inner loop: First, First + Step, ... up to and
  /// including Last. Step is nonzero; all three may refer to outer indices.
  ADPPG_INLINE Expr addInnerLoop(Expr First, Expr Last, Expr Step = 1) {
    return Descriptor ? detail::makeExpr(detail::ExprKind::InnerIndex, First,
                                         Last, Step)
                      : 0;
  }
  /// The integer stored at \p Source, which the statement also reads.
  template <class Type> ADPPG_INLINE Expr loadInteger(MemoryRange Source) {
    return Descriptor ? detail::loadInteger(*Descriptor, Source, sizeof(Type),
                                            detail::isSigned<Type>())
                      : 0;
  }
  /// The pointer stored at \p Source, which the statement also reads and may
  /// dereference. Accesses through a null or invalid pointer are ignored.
  /// Workers receive it translated.
  ADPPG_INLINE BasePointer loadPointer(MemoryRange Source, Expr Condition = 1) {
    return Descriptor ? detail::loadPointer(*Descriptor, Source, Condition)
                      : nullptr;
  }
  /// A pointer that takes many values, such as the cursor of a linked list: all
  /// that addPointsTo() specifies, which may be loaded through the cursor
  /// itself.
  ADPPG_INLINE BasePointer createCursor() {
    return Descriptor ? detail::createCursor(*Descriptor) : nullptr;
  }
  ADPPG_INLINE void addPointsTo(BasePointer Cursor, BasePointer Pointee,
                                Expr Offset = 0) {
    if (Descriptor)
      detail::addPointsTo(*Descriptor, Cursor, Pointee, Offset);
  }

  ADPPG_INLINE void addRead(MemoryRange Target, Expr Condition = 1) {
    addAccess(detail::AccessKind::Read, Target, Condition);
  }
  /// Every byte is certainly overwritten, so its old value need not be sent
  /// unless addRead() also covers it.
  ADPPG_INLINE void addWrite(MemoryRange Target, Expr Condition = 1) {
    addAccess(detail::AccessKind::Write, Target, Condition);
  }
  /// May be read, and may be written.
  ADPPG_INLINE void addUpdate(MemoryRange Target, Expr Condition = 1) {
    addAccess(detail::AccessKind::Update, Target, Condition);
  }

  template <class Type>
  ADPPG_INLINE void addRead(Type &&Array, Expr Index, Expr Condition = 1) {
    addRead(getElementRange(Array, Index), Condition);
  }
  template <class Type>
  ADPPG_INLINE void addWrite(Type &&Array, Expr Index, Expr Condition = 1) {
    addWrite(getElementRange(Array, Index), Condition);
  }
  template <class Type>
  ADPPG_INLINE void addUpdate(Type &&Array, Expr Index, Expr Condition = 1) {
    addUpdate(getElementRange(Array, Index), Condition);
  }

protected:
  explicit Footprint(detail::AccessDescriptor *Descriptor)
      : Descriptor(Descriptor) {}
  ~Footprint() = default;

  ADPPG_INLINE void addAccess(detail::AccessKind Kind,
                              const MemoryRange &Target, Expr Condition) {
    if (Descriptor)
      detail::addAccess(*Descriptor, Kind, Target, Condition);
  }

  detail::AccessDescriptor *Descriptor;
};

} // namespace adppg

#endif
