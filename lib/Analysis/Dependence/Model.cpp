#include "adppg/Analysis/Model.h"

#include "Relations.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace adppg {
namespace {
using Buffers = llvm::EquivalenceClasses<const Variable *>;

/// Pointers that the block passes from one to another, as in a swap.
Buffers findRotatedBuffers(const Block &B) {
  Buffers Same;
  auto Join = [&](const Variable *To, const Expr *From) {
    const Variable *Source = From ? loadedVariable(*From) : nullptr;
    if (To && Source && To->Of->isPointer())
      Same.unionSets(To, Source);
  };
  for (const Stmt *Top : B.Statements) {
    forEachStmt(*Top, [&](const Stmt &S) {
      for (const Variable *V : S.Declared)
        Join(V, V->Initial);
    });
    forEachExpr(*Top, [&](const Expr &E) {
      if (E.Is == Expr::Kind::Assign)
        Join(E.Operands[0]->Var, E.Operands[1]);
    });
  }
  return Same;
}

bool mayShare(const Buffers &Rotated, const Access &A, const Access &B) {
  Family X = familyOf(A.Base), Y = familyOf(B.Base);
  return X == Y || (X.second == Y.second && X.first->Var && Y.first->Var &&
                    Rotated.isEquivalent(X.first->Var, Y.first->Var));
}

CommunicationModel compare(Terms &Make, const VariableSet &Changed,
                           const Term *WriteIndex, const Access &Write,
                           const Term *ReadIndex, const Access &Read) {
  Solver S;
  ElementSpace Space(Make, S, {&Write, &Read});
  constexpr auto Periodic = Reading::Remainders::Ignored;
  isl::map Written = Space.touched(Write, {WriteIndex}, {Periodic}).Map;
  isl::map Wanted = Space.touched(Read, {ReadIndex}, {Periodic, &Changed}).Map;
  isl::set Distances =
      Written.apply_range(Wanted.reverse()).deltas().project_out_all_params();
  if (Distances.is_empty())
    return {};
  isl::val Reach = Distances.dim_max_val(0).max(Distances.dim_min_val(0).neg());
  if (Reach.is_zero())
    return {};
  // Every distance in a loop of fixed length is bounded, so ask for less.
  isl::set Indices = Written.domain().project_out_all_params();
  isl::val Length = Indices.dim_max_val(0).sub(Indices.dim_min_val(0));
  if (Reach.is_infty() || (Reach.gt(1) && Reach.mul(2).gt(Length)))
    return {CommunicationModel::Kind::Global, &Read};
  return {CommunicationModel::Kind::SemiGlobal, &Read, Reach.num_si()};
}
} // namespace

CommunicationModel classify(Context &C, const Block &B,
                            llvm::ArrayRef<ModelledLoop> Loops) {
  Buffers Rotated = findRotatedBuffers(B);
  VariableSet Changed;
  for (const Stmt *S : B.Statements)
    Changed.set_union(C.Known.assignedBy(*S));

  CommunicationModel Widest;
  auto Consider = [&](const ModelledLoop &From, const Access &Write,
                      const ModelledLoop &To, const Access &Read) {
    CommunicationModel Pair{CommunicationModel::Kind::Global, &Read};
    try {
      Pair = compare(C.Make, To.Repeats ? Changed : VariableSet(),
                     From.Iteration->Index, Write, To.Iteration->Index, Read);
    } catch (const isl::exception &) { // NOLINT(bugprone-empty-catch)
      // Unknown means from any rank.
    }
    if (std::tie(Pair.Is, Pair.Reach) > std::tie(Widest.Is, Widest.Reach))
      Widest = Pair;
  };
  auto Shared = [](const ModelledLoop &L, bool Access::*Does) {
    std::vector<const Access *> Found;
    for (auto [A, Own] : llvm::zip(L.Iteration->Accesses, L.Proof->Roles))
      if (A.*Does &&
          (Own == Role::Plain || Own == Role::Checked || Own == Role::Logged))
        Found.push_back(&A);
    return Found;
  };
  for (const ModelledLoop &From : Loops)
    for (const ModelledLoop &To : Loops) {
      bool Follows = &From < &To || (From.Repeats && To.Repeats) ||
                     (&From == &To && To.Proof->Pivot);
      if (!Follows)
        continue;
      for (const Access *Write : Shared(From, &Access::Writes))
        for (const Access *Read : Shared(To, &Access::Reads))
          if (Widest.Is != CommunicationModel::Kind::Global &&
              mayShare(Rotated, *Write, *Read))
            Consider(From, *Write, To, *Read);
    }
  return Widest;
}

} // namespace adppg
