// A serialized unit is a checksum and then its fields in order. An integer is
// in LEB128, and a string or a vector starts with its length.
#include "UnitFormat.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace adppg::driver {
namespace {

/// Increment it after any change to the fields below.
constexpr uint64_t UnitFormatVersion = 2;

auto getFields(CallSummary &Call) {
  return std::tie(Call.Callee, Call.ArgumentCount, Call.Loop, Call.IsInBlock,
                  Call.IsLibraryCall, Call.MayShareData);
}
auto getFields(LoopSummary &Loop) {
  return std::tie(Loop.Parent, Loop.ContainsBlock, Loop.IsCandidate);
}
auto getFields(FunctionSummary &F) {
  return std::tie(F.Name, F.ParameterCount, F.IsExternal, F.HasBlock, F.Loops,
                  F.Calls);
}
auto getFields(Unit::FunctionBody &Body) {
  return std::tie(Body.Name, Body.TokenDigest, Body.IsInlineOnly);
}
auto getFields(Unit &U) {
  return std::tie(U.SourcePath, U.Options, U.Directory, U.Source.Text,
                  U.Source.HeaderDigest, U.Summary.Functions,
                  U.Summary.AddressTakenFunctions,
                  U.Summary.ConvertsIntegersToPointers, U.Bodies, U.IsDeferred,
                  U.HasAuxiliaryFiles);
}

/// Writes or reads \p Value, depending on the type of \p Stream.
template <class StreamType, class T>
void transferValue(StreamType &Stream, T &Value) {
  if constexpr (std::is_integral_v<T>) {
    Value = static_cast<T>(Stream.transferInteger(Value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    Stream.transferBytes(Value, Stream.transferLength(Value.size()));
  } else if constexpr (std::ranges::range<T>) {
    Value.resize(Stream.transferLength(Value.size()));
    for (auto &Element : Value)
      transferValue(Stream, Element);
  } else {
    std::apply([&](auto &...Fields) { (transferValue(Stream, Fields), ...); },
               getFields(Value));
  }
}

struct UnitWriter {
  uint64_t transferInteger(uint64_t Value) {
    encodeULEB128(Value, Out);
    return Value;
  }
  uint64_t transferLength(uint64_t Length) { return transferInteger(Length); }
  void transferBytes(const std::string &Text, uint64_t) { Out << Text; }

  raw_string_ostream Out;
};

struct UnitReader {
  uint64_t transferInteger(uint64_t) { return Input.getULEB128(&Offset); }
  uint64_t transferLength(uint64_t) {
    const uint64_t Length = transferInteger(0);
    return std::min<uint64_t>(Length, Input.size() - Offset);
  }
  void transferBytes(std::string &Text, uint64_t Length) {
    Text = Input.getBytes(&Offset, Length);
  }

  DataExtractor Input;
  uint64_t Offset = 0;
};

std::string computeChecksum(StringRef Payload, uint64_t ObjectDigest) {
  return utohexstr(xxh3_64bits(Payload) + ObjectDigest + UnitFormatVersion);
}

} // namespace

std::string serializeUnit(Unit Embedded, uint64_t ObjectDigest) {
  std::string Payload;
  UnitWriter Writer{raw_string_ostream(Payload)};
  transferValue(Writer, Embedded);
  return computeChecksum(Payload, ObjectDigest) + '\n' + Payload;
}

std::optional<Unit> deserializeUnit(StringRef Bytes, uint64_t ObjectDigest) {
  const auto [Checksum, Payload] = Bytes.split('\n');
  if (Checksum != computeChecksum(Payload, ObjectDigest))
    return std::nullopt;
  UnitReader Reader{DataExtractor(Payload, /*IsLittleEndian=*/true, 0)};
  Unit Embedded;
  transferValue(Reader, Embedded);
  return Embedded;
}

} // namespace adppg::driver
