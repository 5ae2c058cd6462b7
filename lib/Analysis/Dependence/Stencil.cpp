#include "adppg/Analysis/Stencil.h"

#include "Relations.h"

namespace adppg {
namespace {

/// { [rows, columns] }: the distances of a stencil, and those within one row.
constexpr const char *Near =
    "{ [r, c] : r = 0 or (-16 <= r <= 16 and -16 <= c <= 16) }";
constexpr const char *SameRow = "{ [0, c] }";

/// Whether the runtime can place \p A in each row before the nest runs.
bool isForeseeable(const Access &A, const Term *Column) {
  return A.isInspectable() && !mentions(A.Base, Column) &&
         familyOf(A.Base).first->Is != Term::Kind::Cursor;
}

/// Whether \p Read is displaced by a variable that \p Write does not name.
bool isDisplaced(const Access &Read, const Access &Write) {
  const Term *Written[] = {Write.Base, Write.Offset};
  bool Found = false;
  for (const Term *Part : {Read.Base, Read.Offset})
    forEachTerm(Part, [&](const Term *T) {
      Found |= T->Is == Term::Kind::Entry &&
               llvm::none_of(Written,
                             [&](const Term *In) { return mentions(In, T); });
    });
  return Found;
}

std::optional<Role> matchFamily(Terms &Make, const Term *Row,
                                const Term *Column,
                                llvm::ArrayRef<const Access *> Accesses,
                                bool IsStated) {
  Solver S(Accesses.size());
  ElementSpace Space(Make, S, Accesses);
  std::vector<ElementSpace::Touched> Touches;
  std::optional<isl::map> Written;
  for (const Access *A : Accesses) {
    const isl::map &Map =
        Touches.emplace_back(Space.touched(*A, {Row, Column})).Map;
    if (A->Writes)
      Written = Written ? Written->unite(Map).coalesce() : Map;
  }
  if (!Written)
    return Role::Plain;

  const isl::set NearDistances(S.context(), Near),
      RowDistances(S.context(), SameRow);
  Role Found = Role::Plain;
  for (auto [Other, Touched] : llvm::zip(Accesses, Touches)) {
    const isl::set Distances = Written->apply_range(Touched.Map.reverse())
                                   .deltas()
                                   .project_out_all_params();
    if (Other->Loops.empty() || Other->Loops.front().Index != Column) {
      if (!Distances.is_empty())
        return std::nullopt;
    } else if (!Distances.is_subset(Other->Writes ? RowDistances
                                                  : NearDistances)) {
      auto IsDisplacedFrom = [&Read = *Other](const Access *Write) {
        return Write->Writes && isDisplaced(Read, *Write);
      };
      if (Other->Writes || !IsStated ||
          !(Touched.Approximate || llvm::any_of(Accesses, IsDisplacedFrom)))
        return std::nullopt;
      Found = Role::Checked;
    }
  }
  return Found;
}

} // namespace

std::optional<std::vector<Role>> matchStencil(Terms &Make, const Effects &Row,
                                              const Term *Column,
                                              llvm::ArrayRef<Distance> Stated) {
  std::vector<Role> Roles(Row.Accesses.size(), Role::Plain);
  for (const auto &[Own, Accesses] : writtenFamilies(Row.Accesses)) {
    bool IsStated = llvm::is_contained(
        llvm::map_range(Stated, std::mem_fn(&Distance::Array)), Own.first->Var);
    std::optional<Role> Found;
    try {
      if (llvm::all_of(Accesses, [&](const Access *A) {
            return isForeseeable(*A, Column);
          }))
        Found = matchFamily(Make, Row.Index, Column, Accesses, IsStated);
    } catch (const isl::exception &) {
      return std::nullopt;
    }
    if (!Found)
      return std::nullopt;
    for (const Access *A : Accesses)
      Roles[A - Row.Accesses.data()] = *Found;
  }
  return Roles;
}

} // namespace adppg
