#include "Json.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

/// Stands for a size that only the running program knows.
constexpr int64_t TypicalSize = 16;

class FootprintExporter {
public:
  FootprintExporter(Context &C, const BlockPlan &Planned)
      : C(C), Planned(Planned) {
    for (const ParallelLoop *Parallel : Planned.ParallelLoops) {
      if (Parallel->HoistedLoop)
        recordCounter(*Parallel->HoistedLoop);
      for (const Stmt *S = Parallel->Loop->Parent; S; S = S->Parent)
        recordCounter(*S);
    }
  }

  json::Value run() {
    json::Array Loops =
        arrayOf(Planned.ParallelLoops, [&](const ParallelLoop *Parallel) {
          return exportLoop(*Parallel);
        });
    json::Array ParameterList;
    for (const auto &[Name, Value] : Parameters)
      ParameterList.push_back(json::Object{{"name", text(Name)},
                                           {"value", Value.first},
                                           {"step", Value.second}});
    const Policy &Partition = Planned.Directive->Partition;
    return json::Object{{"loops", std::move(Loops)},
                        {"parameters", std::move(ParameterList)},
                        {"chunks", arrayOf(Partition.Arguments, text)},
                        {"copies", exportPointerCopies()}};
  }

private:
  void recordCounter(const Stmt &Loop) {
    if (std::optional<LoopForm> Form = matchLoop(Loop, C.Known))
      Counters[Form->Index] = Form->ConstantStep.value_or(1);
  }

  /// The swaps of a sequential loop, as [to, from] in the order of the text.
  json::Array exportPointerCopies() const {
    json::Array Copies;
    auto Add = [&](const Variable *To, const Expr *Value) {
      const Variable *From = Value ? loadedVariable(*Value) : nullptr;
      if (To && From && To->Of->isPointer())
        Copies.push_back(json::Array{text(To->Name), text(From->Name)});
    };
    for (const Stmt *Root : Planned.Roots)
      forEachStmt(*Root, [&](const Stmt &S) {
        if (!Root->isLoop() || llvm::any_of(Planned.ParallelLoops,
                                            [&](const ParallelLoop *Parallel) {
                                              return encloses(*Parallel->Loop,
                                                              S);
                                            }))
          return;
        for (const Variable *V : S.Declared)
          Add(V, V->Initial);
        if (S.Is == Stmt::Kind::Expression)
          for (const Expr *E : flatten(*S.Value, Operator::Comma))
            if (E->Is == Expr::Kind::Assign)
              Add(E->Operands[0]->Var, E->Operands[1]);
      });
    return Copies;
  }

  json::Value exportParameter(const std::string &Name, const Variable *V) {
    int64_t Step = Counters.lookup(V), Value = Step ? 2 : TypicalSize;
    if (V && V->Initial && C.Known.isNeverWritten(*V) &&
        unconverted(*V->Initial).Is == Expr::Kind::Integer)
      Value = unconverted(*V->Initial).Value;
    Parameters.try_emplace(Name, Value, Step);
    return json::Array{"parameter", text(Name)};
  }

  json::Value exportLength(const Type &Array) {
    if (!Array.Length)
      return Array.Size > 0 ? json::Value(Array.Size / Array.Element->Size)
                            : nullptr;
    const Variable *V = loadedVariable(*Array.Length);
    return exportParameter(V ? V->Name : C.File.text(Array.Length->Range), V);
  }

  json::Value size(const Type &Of) {
    if (Of.Size > 0 || !Of.isArray())
      return Of.Size;
    return json::Array{"*", exportLength(Of), size(*Of.Element)};
  }

  /// A number, [operator, operands...], or null for what cannot be known.
  json::Value exportTerm(const Term *T) {
    auto Apply = [&](const char *Name) {
      json::Array Node{Name};
      for (const Term *Operand : T->Operands)
        Node.push_back(exportTerm(Operand));
      return Node;
    };
    switch (T->Is) {
    case Term::Kind::Constant:
      return T->Value;
    case Term::Kind::Entry:
      return T->Var->Of->isInteger() ? exportParameter(T->Var->Name, T->Var)
                                     : nullptr;
    case Term::Kind::Extent: {
      const Type *Array = T->Var->Of;
      for (int64_t Level = 0; Level < T->Value; ++Level)
        Array = Array->Element;
      return exportLength(*Array);
    }
    case Term::Kind::Index:
      return json::Array{"index", T->Id};
    case Term::Kind::Operation:
      return Apply(spelling(T->Op));
    case Term::Kind::Choice:
      return Apply("?");
    case Term::Kind::Wrap:
      return json::Array{"wrap", exportTerm(T->Operands[0]), 8 * T->Of->Size,
                         T->Of->Signed};
    case Term::Kind::Within:
      return exportTerm(T->Operands[0]);
    default:
      return nullptr;
    }
  }

  json::Value exportRange(const Term *Index) {
    return json::Object{{"id", Index->Id},
                        {"first", exportTerm(Index->Operands[0])},
                        {"last", exportTerm(Index->Operands[1])},
                        {"step", exportTerm(Index->Operands[2])}};
  }

  json::Value exportAccess(const Access &A, Role Use) {
    const Variable *Root = rootVariable(A.Base);
    bool IsPointer = A.Base->Is == Term::Kind::Entry;
    json::Object Entry{
        {"array", text(Root ? Root->Name : C.File.text(A.Text->Range))},
        {"reads", A.Reads},
        {"writes", A.Writes},
        {"certain", A.isCertain()},
        {"private",
         Use != Role::Plain && Use != Role::Checked && Use != Role::Logged}};
    if (!IsPointer && A.Base->Is != Term::Kind::Address)
      return Entry;
    const Type *Element = IsPointer ? Root->Of->Element : Root->Of,
               *Row = nullptr;
    for (bool Outermost = !IsPointer; Element->isArray(); Outermost = false) {
      Row = Outermost || Row ? Row : Element;
      Element = Element->Element;
    }
    Entry["element"] = std::max<int64_t>(Element->Size, 1);
    Entry["row"] = Row ? size(*Row) : nullptr;
    Entry["whole"] = IsPointer ? nullptr : size(*Root->Of);
    Entry["offset"] = exportTerm(A.Offset);
    Entry["size"] = exportTerm(A.Size);
    Entry["conditions"] =
        arrayOf(A.Conditions, [&](const Term *T) { return exportTerm(T); });
    Entry["loops"] = arrayOf(
        A.Loops, [&](EnclosingLoop Loop) { return exportRange(Loop.Index); });
    return Entry;
  }

  json::Value exportLoop(const ParallelLoop &Parallel) {
    json::Array Accesses;
    for (auto [A, Use] :
         llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles))
      Accesses.push_back(exportAccess(A, Use));
    return json::Object{
        {"line", C.File.locate(Parallel.Loop->Range.First).Line},
        {"repeats", Parallel.IsInSequentialLoop},
        {"range", exportRange(Parallel.Iteration.Index)},
        {"accesses", std::move(Accesses)}};
  }

  Context &C;
  const BlockPlan &Planned;
  /// The indices of sequential loops, with their steps.
  llvm::DenseMap<const Variable *, int64_t> Counters;
  /// For each name, a value to start from and its step.
  std::map<std::string, std::pair<int64_t, int64_t>> Parameters;
};
} // namespace

json::Value footprintsJson(Context &C, const BlockPlan &Planned) {
  return FootprintExporter(C, Planned).run();
}

} // namespace adppg
