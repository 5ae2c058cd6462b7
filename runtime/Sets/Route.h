// The source and the destinations of a transfer, as a label of a ByteMap.
#ifndef ADPPG_SETS_ROUTE_H
#define ADPPG_SETS_ROUTE_H

#include "RankSet.h"

namespace adppg::runtime {

/// The label of the bytes in a transfer map.
struct Route {
  int Source;
  RankSet Destinations;

  Label getLabel() const {
    return Label(Source) << RankSet::LabelBitCount | Destinations.getLabel();
  }
  static Route fromLabel(Label Encoded) {
    return {int(Encoded >> RankSet::LabelBitCount),
            RankSet(Encoded & ((Label(1) << RankSet::LabelBitCount) - 1))};
  }
};

} // namespace adppg::runtime

#endif
