#include "ThreadTeam.h"

namespace adppg::runtime {

void ThreadTeam::write(ByteWriter &Output) const {
  Output.writeValue(bool(*this));
  if (!*this)
    return;
  Output.writeValue(ChunkCount);
  Output.writeSequence(PrivateRegions);
  Output.writeValue(Pivot);
}

void ThreadTeam::read(ByteReader &Input) {
  if (!Input.readValue<bool>()) {
    *this = {};
    return;
  }
  ChunkCount = Input.readValue<int>();
  Input.readSequence(PrivateRegions);
  Pivot = Input.readValue<std::optional<Integer>>();
}

void ThreadTeam::translateAddresses(const ReplicaTable &Replicas) {
  auto Translate = [&]<class Function>(Function *&Pointer) {
    Pointer =
        reinterpret_cast<Function *>(Replicas.translate(toAddress(Pointer)));
  };
  for (PrivateRegion &Region : PrivateRegions) {
    Integer Offset =
        Replicas.translate(Region.Bytes.Begin) - Region.Bytes.Begin;
    for (Extent *Range : {&Region.Object, &Region.Bytes})
      *Range = {Range->Begin + Offset, Range->End + Offset};
    Translate(Region.Reduction.Reduce);
    Translate(Region.Reduction.StoreIdentity);
  }
}

} // namespace adppg::runtime
