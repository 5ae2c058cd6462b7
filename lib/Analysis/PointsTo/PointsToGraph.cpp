#include "adppg/Analysis/PointsToGraph.h"

#include "llvm/ADT/STLExtras.h"

namespace adppg {

PointsToGraph::PointsToGraph() {
  Nodes[getObject({MemoryObject::ObjectKind::Unknown})].HasEscaped = true;
  getObject({MemoryObject::ObjectKind::Constant});
}

ObjectId PointsToGraph::getObject(const MemoryObject &Description) {
  auto [Entry, IsNew] = Ids.try_emplace(Description, Nodes.size());
  const ObjectId Object = Entry->second;
  if (IsNew)
    Nodes.push_back({Description, Object, {}, {Object}});
  return Object;
}

ObjectId PointsToGraph::getField(ObjectId Object, FieldRange Field) {
  MemoryObject Description = (*this)[Object];
  if (Description.Field || Object == UnknownId || Object == ConstantId)
    return Object;
  Description.Field = Field;
  const ObjectId Part = getObject(Description);
  if (Nodes[Part].Root != Object) {
    Nodes[Part].Root = Object;
    Nodes[Object].Parts.push_back(Part);
  }
  return Part;
}

ObjectSet PointsToGraph::getRoots(const ObjectSet &Objects) const {
  ObjectSet Roots;
  for (const ObjectId Object : Objects)
    Roots.set(getRoot(Object));
  return Roots;
}

PointsToGraph::Location PointsToGraph::getLocation(ObjectId Object) const {
  return {getRoot(Object), (*this)[Object].Field};
}

std::vector<PointsToGraph::Location>
PointsToGraph::getLocations(const ObjectSet &Objects,
                            bool IncludesOriginals) const {
  std::vector<Location> Locations;
  for (const ObjectId Object : Objects)
    Locations.push_back(getLocation(Object));
  const size_t CopyCount = IncludesOriginals ? Locations.size() : 0;
  for (size_t Index = 0; Index < CopyCount; ++Index) {
    const Location Copy = Locations[Index];
    for (const ObjectId Original : Nodes[Copy.Root].Originals) {
      const Location Target = getLocation(Original);
      Locations.push_back(
          {Target.Root, Target.Field ? Target.Field : Copy.Field});
    }
  }
  return Locations;
}

bool PointsToGraph::mayOverlap(const Location &First,
                               const Location &Second) const {
  if (First.Root == ConstantId || Second.Root == ConstantId)
    return false;
  if (First.Root == UnknownId || Second.Root == UnknownId)
    return hasEscaped(First.Root) && hasEscaped(Second.Root);
  const auto &A = First.Field, &B = Second.Field;
  return First.Root == Second.Root &&
         (!A || !B || A->RecordSize != B->RecordSize ||
          (A->Begin < B->End && B->Begin < A->End));
}

ObjectSet PointsToGraph::load(const ObjectSet &Locations) const {
  ObjectSet Values;
  for (const Location &Source : getLocations(Locations, true)) {
    if (hasEscaped(Source.Root))
      Values.set(UnknownId);
    else if (Source.Root == ConstantId)
      Values.set(ConstantId);
    for (const ObjectId Part : Nodes[Source.Root].Parts)
      if (mayOverlap(Source, getLocation(Part)))
        Values |= Nodes[Part].Contents;
  }
  return Values;
}

void PointsToGraph::store(const ObjectSet &Locations, const ObjectSet &Values) {
  if (Values.empty())
    return;
  for (const auto &[Root, Field] : getLocations(Locations, true)) {
    if (hasEscaped(Root))
      escape(Values);
    if (Root == UnknownId || Root == ConstantId)
      continue;
    const ObjectId Target = Field ? getField(Root, *Field) : Root;
    Version += Nodes[Target].Contents |= Values;
  }
}

void PointsToGraph::escape(const ObjectSet &Objects) {
  std::vector<ObjectId> Worklist;
  auto Enqueue = [&](const ObjectSet &Reached) {
    for (const ObjectId Object : Reached)
      if (!hasEscaped(Object) && Object != ConstantId) {
        Nodes[getRoot(Object)].HasEscaped = true;
        Worklist.push_back(getRoot(Object));
        ++Version;
      }
  };
  Enqueue(Objects);
  while (!Worklist.empty()) {
    const Node &Escaped = Nodes[Worklist.back()];
    Worklist.pop_back();
    Enqueue(Escaped.Originals);
    for (const ObjectId Part : Escaped.Parts)
      Enqueue(Nodes[Part].Contents);
  }
}

void PointsToGraph::addOriginals(ObjectId Copy, const ObjectSet &Originals) {
  // The original of an element may itself be a copy.
  ObjectSet Closure = Originals;
  for (const ObjectId Original : Originals)
    Closure |= Nodes[getRoot(Original)].Originals;
  Version += Nodes[Copy].Originals |= Closure;
  if (hasEscaped(Copy))
    escape(Closure);
}

bool PointsToGraph::mayShareBytes(const ObjectSet &First,
                                  const ObjectSet &Second,
                                  bool IncludesOriginals) const {
  const std::vector<Location> Others = getLocations(Second, IncludesOriginals);
  return llvm::any_of(getLocations(First, IncludesOriginals),
                      [&](const Location &One) {
                        return llvm::any_of(Others, [&](const Location &Other) {
                          return mayOverlap(One, Other);
                        });
                      });
}

bool PointsToGraph::mayOverlap(const ObjectSet &First,
                               const ObjectSet &Second) const {
  return mayShareBytes(First, Second, /*IncludesOriginals=*/false);
}

bool PointsToGraph::mayAlias(const ObjectSet &First,
                             const ObjectSet &Second) const {
  return mayShareBytes(First, Second, /*IncludesOriginals=*/true);
}

} // namespace adppg
