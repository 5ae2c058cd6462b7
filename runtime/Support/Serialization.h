// Serialization of trivially copyable values between ranks that run the same
// executable.
#ifndef ADPPG_SUPPORT_SERIALIZATION_H
#define ADPPG_SUPPORT_SERIALIZATION_H

#include <cassert>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace adppg::runtime {

using ByteSpan = std::span<const std::byte>;

class ByteWriter {
public:
  template <class T> void writeValue(const T &Value) {
    static_assert(std::is_trivially_copyable_v<T>);
    writeBytes(&Value, sizeof Value);
  }
  void writeBytes(const void *Source, std::size_t Size) {
    if (Size)
      std::memcpy(appendUninitialized(Size), Source, Size);
  }
  /// Writes the length and the elements of a vector, string or span.
  template <class Sequence> void writeSequence(const Sequence &Values) {
    writeValue(Values.size());
    writeBytes(Values.data(), Values.size() * sizeof *Values.data());
  }
  /// Appends \p Size bytes for the caller to fill. The returned pointer is
  /// valid until the next write.
  std::byte *appendUninitialized(std::size_t Size) {
    if (UsedSize + Size > Buffer.size())
      Buffer.resize(UsedSize + Size + UsedSize / 2 + 128);
    return Buffer.data() + std::exchange(UsedSize, UsedSize + Size);
  }

  void clear() { UsedSize = 0; }
  ByteSpan getBytes() const { return {Buffer.data(), UsedSize}; }

private:
  std::vector<std::byte> Buffer;
  std::size_t UsedSize = 0;
};

class ByteReader {
public:
  explicit ByteReader(ByteSpan Message) : Remaining(Message) {}

  template <class T> T readValue() {
    T Value;
    std::memcpy(&Value, readBytes(sizeof Value), sizeof Value);
    return Value;
  }
  const std::byte *readBytes(std::size_t Size) {
    assert(Size <= Remaining.size() && "read past the end of a message");
    const std::byte *Data = Remaining.data();
    Remaining = Remaining.subspan(Size);
    return Data;
  }
  template <class Sequence> void readSequence(Sequence &Values) {
    Values.resize(readValue<std::size_t>());
    if (std::size_t Size = Values.size() * sizeof *Values.data())
      std::memcpy(Values.data(), readBytes(Size), Size);
  }

  bool isAtEnd() const { return Remaining.empty(); }

private:
  ByteSpan Remaining;
};

} // namespace adppg::runtime

#endif
