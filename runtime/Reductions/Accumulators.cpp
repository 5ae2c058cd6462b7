#include "Accumulators.h"

#include "Coherence/Packing.h"
#include "Machine/MachineModel.h"
#include "OrderedReductions.h"

namespace adppg::runtime {
namespace {

template <class Function>
Function *translateFunction(Function *RootFunction,
                            const ReplicaTable &Replicas) {
  return reinterpret_cast<Function *>(
      Replicas.translate(toAddress(RootFunction)));
}

struct BundleEntry {
  ScatterList Elements;
  Integer ElementSize;
  detail::ReduceFunction Fold;
};
/// Accumulators that are reduced in one message.
using Bundle = std::vector<BundleEntry>;

/// A fold function that treats the whole Bundle at \p Context as one element.
void foldBundle(void *Destination, const void *Source, std::size_t Count,
                void *Context) {
  for (Integer Offset = 0; Count; --Count)
    for (const BundleEntry &Entry : *static_cast<Bundle *>(Context)) {
      Entry.Fold(static_cast<char *>(Destination) + Offset,
                 static_cast<const char *>(Source) + Offset,
                 Entry.Elements.size() / Entry.ElementSize, nullptr);
      Offset += Entry.Elements.size();
    }
}

void reduceBundle(Bundle &Entries) {
  ByteWriter Buffer;
  for (const BundleEntry &Entry : Entries)
    Entry.Elements.pack(Buffer.appendUninitialized(Entry.Elements.size()));
  std::size_t Size = Buffer.getBytes().size();
  std::byte *Bytes = Buffer.appendUninitialized(0) - Size;
  collectives::Combiner Combiner{Size, foldBundle, &Entries};
  if (Entries.size() == 1)
    Combiner = {std::size_t(Entries.front().ElementSize), Entries.front().Fold};
  collectives::combineToOne(Bytes, Size, Combiner, 0);
  if (collectives::rank())
    return;
  for (const BundleEntry &Entry : Entries)
    Entry.Elements.unpack(std::exchange(Bytes, Bytes + Entry.Elements.size()));
}

} // namespace

void initializeAccumulators(const LoopHeader &Loop,
                            std::span<const ArrayReduction> Reductions,
                            const ReplicaTable &Replicas) {
  for (const ArrayReduction &Array : Reductions) {
    if (!collectives::rank() || !Array.Operator.StoreIdentity ||
        isOrderedReduction(Loop, Array.Operator))
      continue;
    ScatterList Elements(Array.Bytes, Replicas);
    std::vector<std::byte> Identities(Elements.size());
    auto *SetIdentity =
        translateFunction(Array.Operator.StoreIdentity, Replicas);
    for (Integer Offset = 0; Offset < Elements.size();
         Offset += Array.Operator.ElementSize)
      SetIdentity(&Identities[Offset]);
    Elements.unpack(Identities.data());
  }
}

void reduceAccumulators(const LoopHeader &Loop,
                        std::span<const ArrayReduction> Reductions,
                        const ReplicaTable &Replicas, FloatingStatus *Status) {
  Bundle SharedBundle;
  for (const ArrayReduction &Array : Reductions) {
    if (isOrderedReduction(Loop, Array.Operator) || Array.Bytes.empty())
      continue;
    Bundle SeparateBundle;
    (Array.Bytes.getByteCount() <= MachineModel::MaxBundledReductionBytes
         ? SharedBundle
         : SeparateBundle)
        .push_back({ScatterList(Array.Bytes, Replicas),
                    Array.Operator.ElementSize,
                    translateFunction(Array.Operator.Reduce, Replicas)});
    if (!SeparateBundle.empty())
      reduceBundle(SeparateBundle);
  }
  // Status is folded last, to include the range usage of the preceding folds.
  if (Status) {
    Status->merge({});
    SharedBundle.push_back(
        {ScatterList({toAddress(Status), toAddress(Status + 1)}),
         sizeof *Status, FloatingStatus::fold});
  }
  if (!SharedBundle.empty())
    reduceBundle(SharedBundle);
}

} // namespace adppg::runtime
