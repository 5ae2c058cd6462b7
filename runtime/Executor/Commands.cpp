#include "Commands.h"

#include "Body/Arguments.h"
#include "FloatingPoint/FloatingExceptions.h"

namespace adppg::runtime {

void CommunicationPlan::write(ByteWriter &Output) const {
  for (const ByteMap *Map :
       {&InputRoutes, &WriteBackRoutes, &PointerReaders, &PivotWrites, &Private,
        &Logged, &Writers, &Overwritten})
    Map->serialize(Output);
  Output.writeValue(Pivot);
  Pipeline.serialize(Output);
  Output.writeValue(bool(Grid));
  if (Grid)
    Output.writeValue(Grid);
  Output.writeValue(ArrayReductions.size());
  for (const ArrayReduction &Array : ArrayReductions) {
    Output.writeValue(Array.Operator);
    Array.Bytes.serialize(Output);
  }
  Output.writeValue(IsDeferred);
  if (!IsDeferred)
    return;
  Output.writeSequence(AccessRanges);
  CarriedBytes.serialize(Output);
  PointerTables.serialize(Output);
}

CommunicationPlan CommunicationPlan::read(ByteReader &Input) {
  CommunicationPlan Plan;
  for (ByteMap *Map : {&Plan.InputRoutes, &Plan.WriteBackRoutes,
                       &Plan.PointerReaders, &Plan.PivotWrites, &Plan.Private,
                       &Plan.Logged, &Plan.Writers, &Plan.Overwritten})
    *Map = ByteMap::deserialize(Input);
  Plan.Pivot = Input.readValue<Integer>();
  Plan.Pipeline = PipelinePlan::deserialize(Input);
  if (Input.readValue<bool>())
    Plan.Grid = Input.readValue<ProcessGrid>();
  Plan.ArrayReductions.resize(Input.readValue<std::size_t>());
  for (ArrayReduction &Array : Plan.ArrayReductions) {
    Array.Operator = Input.readValue<ArrayReducer>();
    Array.Bytes = ByteMap::deserialize(Input);
  }
  Plan.IsDeferred = Input.readValue<bool>();
  if (Plan.IsDeferred) {
    Input.readSequence(Plan.AccessRanges);
    Plan.CarriedBytes = ByteMap::deserialize(Input);
    Plan.PointerTables = ByteMap::deserialize(Input);
  }
  return Plan;
}

void LocalPlan::updateAddresses(const ReplicaTable &Replicas) {
  if (std::exchange(Epoch, Replicas.getEpoch()) == Replicas.getEpoch())
    return;
  InputTransfer = TransferPlan(Plan.InputRoutes, Replicas,
                               /*AllowPiggyback=*/!Plan.IsDeferred);
  LocalPipeline = PipelineExecutor(Plan.Pipeline, Replicas);
  WriteBackTransfer =
      TransferPlan(Plan.WriteBackRoutes, Replicas, /*AllowPiggyback=*/false);
  Pointers = findPointersToTranslate(Plan.PointerReaders, Replicas);
  CarriedBytes = ScatterList(Plan.CarriedBytes, Replicas);
}

void LoopLaunch::write(ByteWriter &Output) const {
  Output.writeValue(Fixed);
  Output.writeSequence(Arguments);
  Threads.write(Output);
}

void LoopLaunch::read(ByteReader &Input) {
  Fixed = Input.readValue<FixedFields>();
  setProgramExceptions(Fixed.Exceptions |
                       (Fixed.KeepsExceptions ? getProgramExceptions() : 0));
  Input.readSequence(Arguments);
  Threads.read(Input);
}

void LoopLaunch::translateArguments(const ReplicaTable &Replicas) {
  Threads.translateAddresses(Replicas);
  forEachPointerArgument(
      toPointer<detail::ParameterInfo>(Replicas.translate(Fixed.Parameters)),
      Arguments.data(), [&](detail::ValueKind Kind, Address &Value) {
        if (Kind == detail::ValueKind::Pointer)
          Value = Replicas.translate(Value);
      });
}

} // namespace adppg::runtime
