// The abstract objects of a program, and the pointers that each may hold.
#ifndef ADPPG_ANALYSIS_POINTSTOGRAPH_H
#define ADPPG_ANALYSIS_POINTSTOGRAPH_H

#include "adppg/Program/Program.h"

#include "llvm/ADT/SparseBitVector.h"

#include <map>
#include <optional>

/// LLVM does not declare these, and the standard algorithms need them.
template <>
struct std::iterator_traits<llvm::SparseBitVector<>::iterator>
    : std::iterator_traits<const unsigned *> {
  using iterator_category = std::forward_iterator_tag;
  using reference = unsigned;
};

namespace adppg {

using ObjectId = unsigned;
using ObjectSet = llvm::SparseBitVector<>;

/// A byte range of a struct.
struct FieldRange {
  int64_t RecordSize = 0, Begin = 0, End = 0;
  /// Pointer arithmetic stays inside the field.
  bool IsArray = false;

  friend auto operator<=>(const FieldRange &, const FieldRange &) = default;
};

struct MemoryObject {
  enum class ObjectKind : uint8_t {
    Unknown,     ///< Any escaped object, or one that external code created.
    Constant,    ///< String literals and the C library's tables.
    Function,    ///< Callee.
    ReturnValue, ///< Of Callee.
    Shared,      ///< Var, or what Site allocates.

    // Only the analysis of a loop creates these.
    Private,   ///< The copy of Var that the loop's own text names.
    Element,   ///< The copy of what the pointer Site points to.
    Temporary, ///< Var or what Site allocates, during the expression Owner.
    Generator, ///< The state of the C library's random number generators.
    Stream,    ///< The position of the stream in Var; without Var, of stdin.
  };
  ObjectKind Kind = ObjectKind::Unknown;
  const Variable *Var = nullptr;
  const Expr *Site = nullptr, *Owner = nullptr;
  const Function *Callee = nullptr;
  /// Distinguishes the clones of a function. 0 stands for all other calls.
  unsigned CallContext = 0;
  /// Set if this is part of another object.
  std::optional<FieldRange> Field;

  bool isCopy() const {
    return Kind == ObjectKind::Private || Kind == ObjectKind::Element;
  }
  friend auto operator<=>(const MemoryObject &, const MemoryObject &) = default;
};

/// A flow-insensitive points-to relation. It only grows, and errs towards more.
class PointsToGraph {
public:
  static constexpr ObjectId UnknownId = 0, ConstantId = 1;

  PointsToGraph();

  ObjectId getObject(const MemoryObject &Description);
  /// A field of a field is not distinguished from the outer field.
  ObjectId getField(ObjectId Object, FieldRange Field);
  const MemoryObject &operator[](ObjectId Object) const {
    return Nodes[Object].Description;
  }
  /// The whole object of which \p Object is a field, or \p Object itself.
  ObjectId getRoot(ObjectId Object) const { return Nodes[Object].Root; }
  ObjectSet getRoots(const ObjectSet &Objects) const;

  /// The objects to which the values in \p Locations may point.
  ObjectSet load(const ObjectSet &Locations) const;
  void store(const ObjectSet &Locations, const ObjectSet &Values);
  /// Makes \p Objects, and all that they point to, reachable by external code.
  void escape(const ObjectSet &Objects);
  bool hasEscaped(ObjectId Object) const {
    return Nodes[getRoot(Object)].HasEscaped;
  }
  /// Records that the root object \p Copy stands for one of \p Originals.
  void addOriginals(ObjectId Copy, const ObjectSet &Originals);

  /// Whether the sets may share bytes, if copies are separate objects.
  bool mayOverlap(const ObjectSet &First, const ObjectSet &Second) const;
  /// As mayOverlap(), but a copy is also the object that it stands for.
  bool mayAlias(const ObjectSet &First, const ObjectSet &Second) const;

  /// Increases whenever the relation grows.
  unsigned getVersion() const { return Version; }

private:
  struct Node {
    MemoryObject Description;
    ObjectId Root;
    ObjectSet Contents;
    // The rest is set only in a root.
    std::vector<ObjectId> Parts; ///< Itself and its fields.
    ObjectSet Originals;
    bool HasEscaped = false;
  };
  /// An object, or the bytes of an original that a field of its copy covers.
  struct Location {
    ObjectId Root;
    std::optional<FieldRange> Field;
  };

  Location getLocation(ObjectId Object) const;
  std::vector<Location> getLocations(const ObjectSet &Objects,
                                     bool IncludesOriginals) const;
  bool mayOverlap(const Location &First, const Location &Second) const;
  bool mayShareBytes(const ObjectSet &First, const ObjectSet &Second,
                     bool IncludesOriginals) const;

  std::vector<Node> Nodes;
  std::map<MemoryObject, ObjectId> Ids;
  unsigned Version = 0;
};

inline ObjectSet makeObjectSet(ObjectId Object) {
  ObjectSet Objects;
  Objects.set(Object);
  return Objects;
}

} // namespace adppg

#endif
