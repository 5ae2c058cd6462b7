// Sets of ranks encoded as ByteMap labels.
#ifndef ADPPG_SETS_RANKSET_H
#define ADPPG_SETS_RANKSET_H

#include "ByteMap.h"

#include <vector>

namespace adppg::runtime {

/// A set of ranks. A set of low ranks or of consecutive ranks is encoded in the
/// label itself; any other is interned in an append-only per-process table.
/// Equal sets have equal labels. Operations take time proportional to the
/// number of runs of consecutive ranks.
class RankSet {
public:
  /// Labels are less than 2^LabelBitCount.
  static constexpr int LabelBitCount = 31;

  RankSet() = default;
  explicit RankSet(Label Encoded) : Encoded(Encoded) {}
  static RankSet fromRank(int Rank);
  /// Ranks 0 to \p RankCount - 1.
  static RankSet makeAll(int RankCount);

  Label getLabel() const { return Encoded; }
  bool empty() const { return !Encoded; }
  bool operator==(const RankSet &) const = default;
  RankSet operator|(RankSet Other) const;
  RankSet operator-(RankSet Other) const;
  bool contains(int Rank) const;
  int size() const;
  /// The set must not be empty.
  int getLowestRank() const;
  /// In ascending order.
  std::vector<int> getRanks() const;

  /// Writes the table entries added since the last call. A process that reads
  /// all updates and interns no set itself decodes the same labels.
  static void writeTableUpdates(ByteWriter &Writer);
  static void readTableUpdates(ByteReader &Reader);

private:
  Label Encoded = 0;
};

/// The ByteMap::LabelCombiner for the union of rank sets.
inline Label uniteRanks(Label Left, Label Right) {
  return (RankSet(Left) | RankSet(Right)).getLabel();
}

} // namespace adppg::runtime

#endif
