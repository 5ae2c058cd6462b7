// The meaning of OpenMP's directives. The program keeps its sequential meaning,
// so they only say where the blocks are and how to partition their iterations.
#include "OpenMp.h"

#include "adppg/Program/Walk.h"
#include "adppg/Source/Tokens.h"

#include "clang/Basic/IdentifierTable.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using clang::Token;
using llvm::ArrayRef;
using llvm::is_contained;
using llvm::StringRef;
namespace tok = clang::tok;

namespace adppg::frontend {
namespace {

/// The words that may follow the first in the name of a construct.
constexpr StringRef CombiningWords[] = {
    "parallel", "for",      "simd",   "loop",       "sections",  "master",
    "masked",   "taskloop", "teams",  "distribute", "data",      "enter",
    "exit",     "target",   "mapper", "declare",    "reduction", "variant"};
constexpr StringRef SharedLoops[] = {"for", "for simd", "parallel for",
                                     "parallel for simd", "parallel loop"};
/// The first words of those that apply to no statement.
constexpr StringRef StandAlone[] = {"barrier",   "taskwait",      "flush",
                                    "taskyield", "threadprivate", "declare",
                                    "cancel",    "cancellation"};
constexpr StringRef CopyingClauses[] = {"private", "firstprivate",
                                        "lastprivate", "reduction", "linear"};
constexpr StringRef KnownClauses[] = {
    "private",  "firstprivate", "lastprivate", "reduction", "schedule",
    "collapse", "if",           "shared",      "default",   "nowait",
    "order",    "num_threads",  "proc_bind",   "safelen",   "simdlen",
    "aligned",  "nontemporal",  "copyin",      "ordered",   "threadprivate"};
/// Constructs that have no parallelism to lose.
constexpr StringRef SequentialConstructs[] = {"ordered", "atomic", "critical",
                                              "barrier", "threadprivate"};

StringRef firstWord(ArrayRef<Token> Words) {
  return !Words.empty() && Words.front().getIdentifierInfo()
             ? Words.front().getIdentifierInfo()->getName()
             : "";
}

ArrayRef<Token> inParentheses(const Term &Clause) {
  return Clause.Parenthesized ? ArrayRef(*Clause.Parenthesized)
                              : ArrayRef<Token>();
}

/// What follows `modifier:`, or else all. A `?` or a `[` has its own colon.
ArrayRef<Token> withoutModifiers(ArrayRef<Token> Words) {
  const Token *Stop = llvm::find_if(Words, [](const Token &Next) {
    return Next.isOneOf(tok::colon, tok::question, tok::l_square);
  });
  return Stop != Words.end() && Stop->is(tok::colon)
             ? ArrayRef(Stop + 1, Words.end())
             : Words;
}

/// What the first clause of \p Loop assigns, if it is a lone assignment.
const Expr *firstAssignment(const Stmt &Loop) {
  const Expr *First = Loop.Init ? Loop.Init->Value : nullptr;
  return First && First->Is == Expr::Kind::Assign ? First : nullptr;
}

/// A directive, split into its name and its clauses.
struct Pragma {
  Position Where;
  std::string Name;
  ArrayRef<Term> Clauses;

  explicit Pragma(const Directive &Written) : Where(Written.Where) {
    std::vector<StringRef> Words;
    for (const Term &Next : Written.Terms) {
      const StringRef Word = firstWord(Next.Name);
      const bool IsClause = Next.Parenthesized && Word == "reduction" &&
                            !is_contained(Words, "declare");
      if (!Words.empty() && (IsClause || !is_contained(CombiningWords, Word)))
        break;
      Words.push_back(Word);
    }
    Name = llvm::join(Words, " ");
    // The list of a threadprivate counts as a clause.
    Clauses = ArrayRef(Written.Terms)
                  .drop_front(Name == "threadprivate" ? 0 : Words.size());
  }

  const Term *find(StringRef Clause) const {
    const Term *Found = llvm::find_if(
        Clauses, [&](const Term &T) { return firstWord(T.Name) == Clause; });
    return Found == Clauses.end() ? nullptr : Found;
  }
};

class OpenMpReader {
public:
  OpenMpReader(Source &File, ClauseReader &Clauses, Program &Code)
      : File(File), Clauses(Clauses), Code(Code) {
    // Parents come first, so a pragma gets the outermost statement.
    for (const Stmt &S : Code.Stmts)
      if (const auto Index = File.tokens().find(locationOf(S.Range.First));
          Index && S.Parent)
        for (const Tokens::Pragma &Before : File.tokens().pragmasBefore(*Index))
          Following.try_emplace(positionOf(Before.Location).Raw, &S);
    for (const Function &F : Code.Functions)
      if (F.Body)
        Owners[F.Body] = &F;
    for (const Block &B : Code.Blocks)
      Marked.insert(B.Statements.begin(), B.Statements.end());
  }

  void read(const Directive &Written) {
    const Pragma P(Written);
    if (Written.Mistake)
      return warn(P.Where,
                  "OpenMP directive is ignored: " + Written.Mistake->Message);
    OpenMpConstruct Made{"omp " + P.Name, P.Where};
    const StringRef First = StringRef(P.Name).split(' ').first;
    if (!is_contained(StandAlone, First))
      Made.Covers = Following.lookup(P.Where.Raw);
    Made.StartsThreads = StringRef(P.Name).contains("parallel");
    Made.IsExclusive = is_contained({"atomic", "critical"}, P.Name);
    const std::string Problem = readClauses(P, Made);

    if (is_contained(SharedLoops, P.Name))
      addBlock(P, Problem, Made);
    else if (P.Name == "parallel" && Made.Covers)
      addRegion(P, Problem, Made);
    else if (!is_contained(SequentialConstructs, P.Name) &&
             !(P.Name == "simd" && isInBlock(Made.Covers)))
      refuse(Made, "only 'omp parallel for' and 'omp for' are parallelized");
    for (const Stmt *Loop : nestOf(P, Made.Covers))
      if (const Expr *Start = firstAssignment(*Loop);
          Start && Start->Operands[0]->Var && P.Name != "parallel")
        Made.Own.push_back(Start->Operands[0]->Var);
    Code.OpenMp.push_back(std::move(Made));
  }

  /// Warns of the regions that lead to no shared loop.
  void finish() {
    for (const OpenMpConstruct &Region : Code.OpenMp)
      if (llvm::DenseSet<const Function *> Seen;
          Region.Name == "omp parallel" && Region.Covers &&
          !reachesSharedLoop(*Region.Covers, Seen))
        refuse(Region, "it contains no 'omp for'");
  }

private:
  /// Lists the private variables. Returns what is not understood, if anything.
  std::string readClauses(const Pragma &P, OpenMpConstruct &Made) {
    std::string Problem;
    for (const Term &Clause : P.Clauses) {
      const StringRef Name = firstWord(Clause.Name);
      if (!is_contained(KnownClauses, Name))
        Problem = "its '" + Name.str() + "' clause is not supported";
      if (!is_contained(CopyingClauses, Name) && Name != "threadprivate")
        continue;
      const ArrayRef<Token> List = inParentheses(Clause);
      for (const ArrayRef<Token> Item :
           splitArguments(Name == "linear" ? List : withoutModifiers(List)))
        if (const Variable *V = Clauses.findVariable(Item, P.Where))
          Made.Own.push_back(V);
        else
          Problem = "its '" + Name.str() + "' clause names no variable";
    }
    return Problem;
  }

  /// The loops that \p P collapses; none if \p Outer does not start such a
  /// nest.
  std::vector<const Stmt *> nestOf(const Pragma &P, const Stmt *Outer) {
    size_t Depth = 1;
    if (const Term *Collapse = P.find("collapse"))
      if (StringRef(Clauses.readOptional(inParentheses(*Collapse), P.Where)
                        .value_or(""))
              .getAsInteger(10, Depth))
        return {};
    std::vector<const Stmt *> Nest;
    for (const Stmt *S = Outer;
         S && S->Is == Stmt::Kind::For && Nest.size() < Depth;
         S = &unbraced(*S->Body))
      Nest.push_back(S);
    return Nest.size() == Depth ? Nest : std::vector<const Stmt *>();
  }

  void addRegion(const Pragma &P, const std::string &Problem,
                 const OpenMpConstruct &Made) {
    Regions.insert_or_assign(Made.Covers, P);
    if (!Problem.empty())
      warn(P.Where, "'omp parallel' runs as one thread: " + Problem);
  }

  void addBlock(const Pragma &P, std::string Problem, OpenMpConstruct &Made) {
    Sharing.insert(Made.Covers);
    const std::vector<const Stmt *> Nest = nestOf(P, Made.Covers);
    const std::optional<Policy> Partition = readSchedule(P);
    if (!Partition)
      Problem = "its 'schedule' clause is not supported";
    if (Nest.empty())
      Problem = P.find("collapse") ? "its 'collapse' clause does not match the "
                                     "depth of a perfect nest"
                                   : "no 'for' follows it";
    if (!Problem.empty())
      return refuse(Made, Problem);
    if (Marked.contains(Made.Covers))
      return;

    const Stmt *Root = Nest.front();
    const Pragma *Region = Made.StartsThreads ? &P : nullptr;
    for (; Root->Parent; Root = Root->Parent)
      if (const auto Found = Regions.find(Root);
          !Region && Found != Regions.end())
        Region = &Found->second;
    Code.Blocks.push_back(
        {.In = Owners.lookup(Root),
         .Statements = {Nest.front()},
         .Partition = *Partition,
         .Begin = P.Where,
         .End = P.Where,
         .Condition = Region ? readCondition(*Region, P.Where) : ""});
    Marked.insert(Made.Covers);
    Made.Loops = Nest;
  }

  std::optional<Policy> readSchedule(const Pragma &P) {
    const Term *Schedule = P.find("schedule");
    if (!Schedule)
      return Policy();
    const std::vector<ArrayRef<Token>> Parts =
        splitArguments(withoutModifiers(inParentheses(*Schedule)));
    if (Parts.empty() || Parts.size() > 2 || Parts.front().size() != 1)
      return std::nullopt;
    const StringRef Kind = firstWord(Parts.front());
    if (Kind == "auto" || Kind == "runtime")
      return Policy();
    if (Kind == "guided")
      return Policy{Policy::Kind::Guided, true};
    const bool Static = Kind == "static";
    if (!Static && Kind != "dynamic")
      return std::nullopt;
    if (Parts.size() == 2) {
      if (const auto Size = Clauses.readOptional(Parts.back(), P.Where))
        return Policy{Static ? Policy::Kind::Cyclic : Policy::Kind::Chunked,
                      true,
                      {*Size}};
      warnOfExpression(P, "the chunk size of 'schedule'");
    }
    return Policy{Static ? Policy::Kind::Block : Policy::Kind::SelfScheduled,
                  true};
  }

  /// The `if` of \p Region, as it reads at \p Where.
  std::string readCondition(const Pragma &Region, Position Where) {
    for (const Term &Clause : Region.Clauses) {
      const ArrayRef<Token> Words = inParentheses(Clause);
      const ArrayRef<Token> Test = withoutModifiers(Words);
      if (firstWord(Clause.Name) != "if" ||
          (Test.size() < Words.size() && firstWord(Words) != "parallel"))
        continue;
      if (const auto Text = Clauses.readOptional(Test, Where))
        return *Text;
      warnOfExpression(Region, "the 'if' clause");
    }
    return "";
  }

  bool isInBlock(const Stmt *S) const {
    while (S && !Marked.contains(S))
      S = S->Parent;
    return S != nullptr;
  }

  bool reachesSharedLoop(const Stmt &Root,
                         llvm::DenseSet<const Function *> &Seen) const {
    bool Reaches =
        containsStmt(Root, [&](const Stmt &S) { return Sharing.contains(&S); });
    forEachExpr(Root, [&](const Expr &E) {
      if (!Reaches && E.Callee && E.Callee->Body &&
          Seen.insert(E.Callee).second)
        Reaches = reachesSharedLoop(*E.Callee->Body, Seen);
    });
    return Reaches;
  }

  void warnOfExpression(const Pragma &P, const std::string &What) {
    warn(P.Where, What + " is ignored: it is not an integer expression without "
                         "side effects");
  }
  void refuse(const OpenMpConstruct &What, const std::string &Why) {
    warn(What.Where, "'" + What.Name + "' runs sequentially: " + Why);
  }
  void warn(Position Where, std::string Message) {
    File.report({DiagnosticKind::Unsupported, Where, std::move(Message)});
  }

  Source &File;
  ClauseReader &Clauses;
  Program &Code;
  /// The statement after each pragma, by the pragma's position.
  llvm::DenseMap<uint64_t, const Stmt *> Following;
  llvm::DenseMap<const Stmt *, const Function *> Owners; ///< By body.
  llvm::DenseMap<const Stmt *, Pragma> Regions;
  llvm::DenseSet<const Stmt *> Marked;  ///< The statements of blocks.
  llvm::DenseSet<const Stmt *> Sharing; ///< Those after an `omp for`.
};

/// The program starts no thread, so these calls become constants. Each keeps
/// the name of its function.
void answerThreadQueries(Program &Code) {
  for (Expr &E : Code.Exprs) {
    if (E.Is != Expr::Kind::Call || !E.Callee || E.Callee->Body ||
        !E.Operands.empty() || !E.Of->isInteger())
      continue;
    const StringRef Name = E.Callee->Name;
    const bool AsksCount = Name == "omp_get_num_threads";
    const bool AsksNumber = Name == "omp_get_thread_num";
    Code.AsksThreadNumber |= AsksNumber;
    if (AsksCount || AsksNumber || Name == "omp_in_parallel")
      E = {.Is = Expr::Kind::Integer,
           .Of = E.Of,
           .Value = AsksCount,
           .Name = Name.str(),
           .Range = E.Range};
  }
}

} // namespace

void readOpenMp(Source &File, ClauseReader &Clauses, const DirectiveList &Found,
                Program &Code) {
  answerThreadQueries(Code);
  OpenMpReader Reader(File, Clauses, Code);
  for (const Directive &Written : Found)
    if (Written.Is == Directive::Kind::OpenMp)
      Reader.read(Written);
  Reader.finish();
  std::ranges::stable_sort(
      Code.Blocks, [&](Position A, Position B) { return precedes(File, A, B); },
      &Block::Begin);
}

} // namespace adppg::frontend
