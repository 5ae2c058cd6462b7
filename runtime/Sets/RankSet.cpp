#include "RankSet.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <map>

namespace adppg::runtime {
namespace {

/// The first rank and the end of each run of members, in ascending order.
using RunBoundaries = ShortVector<int>;

// A label is a bit mask of low ranks, the two boundaries of a single run, or an
// index into the intern table.
constexpr int MaskRankCount = RankSet::LabelBitCount - 1, BoundaryBitCount = 14;
constexpr Label SingleRunBase = Label(1) << MaskRankCount,
                TableBase = SingleRunBase + (Label(1) << 2 * BoundaryBitCount);

struct InternTable {
  std::vector<RunBoundaries> Sets;
  std::map<RunBoundaries, Label> Labels;
  std::size_t WrittenCount = 0;
};

InternTable &getInternTable() {
  // Never destroyed, because exit handlers may use it.
  static auto *Table = new InternTable;
  return *Table;
}

Label makeMask(int Begin, int End) {
  return (Label(1) << End) - (Label(1) << Begin);
}

/// The run boundaries of a set, decoded without allocation.
class DecodedBoundaries : public std::span<const int> {
public:
  explicit DecodedBoundaries(Label Encoded) {
    std::size_t Count = 0;
    if (Encoded < SingleRunBase) {
      for (Label Transitions = Encoded ^ Encoded << 1; Transitions;
           Transitions &= Transitions - 1)
        InlineStorage[Count++] = std::countr_zero(Transitions);
    } else if (Encoded < TableBase) {
      InlineStorage[Count++] =
          int((Encoded - SingleRunBase) >> BoundaryBitCount);
      InlineStorage[Count++] = int(Encoded % (1 << BoundaryBitCount));
    }
    span::operator=(Encoded < TableBase
                        ? span(InlineStorage, Count)
                        : span(getInternTable().Sets[Encoded - TableBase]));
  }
  DecodedBoundaries(const DecodedBoundaries &) = delete;

private:
  int InlineStorage[MaskRankCount];
};

RankSet encodeBoundaries(const RunBoundaries &Boundaries) {
  if (Boundaries.empty() || Boundaries.back() <= MaskRankCount) {
    Label Mask = 0;
    for (std::size_t I = 0; I < Boundaries.size(); I += 2)
      Mask |= makeMask(Boundaries[I], Boundaries[I + 1]);
    return RankSet(Mask);
  }
  if (Boundaries.size() == 2 && Boundaries[1] < 1 << BoundaryBitCount)
    return RankSet(SingleRunBase + (Label(Boundaries[0]) << BoundaryBitCount) +
                   Boundaries[1]);
  InternTable &Table = getInternTable();
  auto [Entry, IsNew] =
      Table.Labels.try_emplace(Boundaries, TableBase + Table.Sets.size());
  if (IsNew)
    Table.Sets.push_back(Boundaries);
  return RankSet(Entry->second);
}

/// \p Apply is a bitwise operation on membership masks.
template <class Operation>
RankSet combineSets(Label Left, Label Right, Operation Apply) {
  if ((Left | Right) < SingleRunBase)
    return RankSet(Apply(Left, Right));
  DecodedBoundaries LeftBoundaries(Left), RightBoundaries(Right);
  RunBoundaries Result;
  auto GetBoundary = [](const DecodedBoundaries &Boundaries,
                        std::size_t Index) {
    return Index < Boundaries.size() ? Boundaries[Index] : INT_MAX;
  };
  for (std::size_t I = 0, J = 0;
       I + J < LeftBoundaries.size() + RightBoundaries.size();) {
    int Rank = std::min(GetBoundary(LeftBoundaries, I),
                        GetBoundary(RightBoundaries, J));
    I += GetBoundary(LeftBoundaries, I) == Rank;
    J += GetBoundary(RightBoundaries, J) == Rank;
    if (Apply(I % 2, J % 2) != Result.size() % 2)
      Result.push_back(Rank);
  }
  return encodeBoundaries(Result);
}

RankSet makeRankRange(int Begin, int End) {
  return End <= MaskRankCount ? RankSet(makeMask(Begin, End))
                              : encodeBoundaries({Begin, End});
}

} // namespace

RankSet RankSet::fromRank(int Rank) { return makeRankRange(Rank, Rank + 1); }

RankSet RankSet::makeAll(int RankCount) { return makeRankRange(0, RankCount); }

RankSet RankSet::operator|(RankSet Other) const {
  if (empty() || *this == Other)
    return Other;
  return combineSets(Encoded, Other.Encoded,
                     [](Label Left, Label Right) { return Left | Right; });
}

RankSet RankSet::operator-(RankSet Other) const {
  if (*this == Other)
    return {};
  return combineSets(Encoded, Other.Encoded,
                     [](Label Left, Label Right) { return Left & ~Right; });
}

bool RankSet::contains(int Rank) const {
  if (Encoded < SingleRunBase)
    return Rank < MaskRankCount && Encoded >> Rank & 1;
  DecodedBoundaries Boundaries(Encoded);
  return (std::ranges::upper_bound(Boundaries, Rank) - Boundaries.begin()) % 2;
}

int RankSet::size() const {
  if (Encoded < SingleRunBase)
    return std::popcount(Encoded);
  int Count = 0;
  for (int Sign = 1; int Boundary : DecodedBoundaries(Encoded))
    Count += (Sign = -Sign) * Boundary;
  return Count;
}

int RankSet::getLowestRank() const {
  return Encoded < SingleRunBase ? std::countr_zero(Encoded)
                                 : DecodedBoundaries(Encoded).front();
}

std::vector<int> RankSet::getRanks() const {
  std::vector<int> Members;
  DecodedBoundaries Boundaries(Encoded);
  for (std::size_t I = 0; I < Boundaries.size(); I += 2)
    for (int Rank = Boundaries[I]; Rank < Boundaries[I + 1]; ++Rank)
      Members.push_back(Rank);
  return Members;
}

void RankSet::writeTableUpdates(ByteWriter &Writer) {
  InternTable &Table = getInternTable();
  Writer.writeValue(std::uint32_t(Table.Sets.size() - Table.WrittenCount));
  for (; Table.WrittenCount < Table.Sets.size(); ++Table.WrittenCount)
    Writer.writeSequence(Table.Sets[Table.WrittenCount]);
}

void RankSet::readTableUpdates(ByteReader &Reader) {
  for (auto RemainingCount = Reader.readValue<std::uint32_t>(); RemainingCount;
       --RemainingCount)
    Reader.readSequence(getInternTable().Sets.emplace_back());
}

} // namespace adppg::runtime
