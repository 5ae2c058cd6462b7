// A loop body and its arguments as plain data, which can be sent to other
// ranks.
#ifndef ADPPG_CALL_H
#define ADPPG_CALL_H

#include "results.h"
#include "version.h"

struct _IO_FILE; // NOLINT(readability-identifier-naming): the C library's FILE.

namespace adppg {
namespace detail {

/// A loop in the source.
struct LoopSite {
  const char *File;
  int Line;
  /// False if the compiler selected the loop without a directive.
  bool IsMarked = true;
  /// The loop's statistics, once it is registered.
  void *Record = nullptr;
  /// The root's history and plans of the loop, from its first dispatch on.
  void *State = nullptr;
  /// Calls of at most this much work were measured to be tiny, so the next
  /// SkipCount of them do not enter the runtime.
  double MaxSkippedWork = 0;
  Integer SkipCount = 0;
};

bool registerSite(LoopSite &) noexcept __asm__(ADPPG_INTERFACE_SYMBOL);

/// Registers a site before main, whether or not its loop ever runs.
template <class SiteTag> struct SiteRegistration {
  static inline LoopSite Site{SiteTag::adppg_file(), SiteTag::adppg_line(),
                              SiteTag::adppg_is_marked()};
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
  static inline const bool IsRegistered = registerSite(Site);
};

#define ADPPG_SITE(File, Line) ADPPG_DEFINE_SITE(File, Line, true)
#define ADPPG_UNMARKED_SITE(File, Line) ADPPG_DEFINE_SITE(File, Line, false)
#define ADPPG_DEFINE_SITE(File, Line, IsMarked)                                \
  [] {                                                                         \
    struct adppg_site {                                                        \
      static constexpr const char *adppg_file() { return (File); }             \
      static constexpr int adppg_line() { return (Line); }                     \
      static constexpr bool adppg_is_marked() { return (IsMarked); }           \
    };                                                                         \
    return adppg_site();                                                       \
  }()

/// Determines how a value is translated for another rank.
enum class ValueKind { Bytes, Pointer, Stream };

template <class Type> inline constexpr ValueKind ValueKindOf = ValueKind::Bytes;
template <class Type>
inline constexpr ValueKind ValueKindOf<Type *> = ValueKind::Pointer;
template <>
inline constexpr ValueKind ValueKindOf<_IO_FILE *> = ValueKind::Stream;

struct ParameterInfo {
  Integer Size;
  ValueKind Kind;
};

/// Serializes an argument. Both functions advance \p Buffer past it.
template <class Type> struct ArgumentCodec {
  static constexpr ParameterInfo Info{SizeOf<Type>, ValueKindOf<Type>};

  ADPPG_INLINE static void writeValue(char *&Buffer, Type Value) {
    __builtin_memcpy(Buffer, &Value, SizeOf<Type>);
    Buffer += SizeOf<Type>;
  }
  ADPPG_INLINE static Type readValue(const char *&Buffer) {
    Buffer += SizeOf<Type>;
    return loadUnaligned<Type>(Buffer - SizeOf<Type>);
  }
};

template <class Type> struct ArgumentCodec<Type &> {
  static constexpr ParameterInfo Info = {sizeof(Type *), ValueKind::Pointer};

  ADPPG_INLINE static void writeValue(char *&Buffer, Type &Variable) {
    ArgumentCodec<Type *>::writeValue(Buffer, &Variable);
  }
  ADPPG_INLINE static Type &readValue(const char *&Buffer) {
    return *ArgumentCodec<Type *>::readValue(Buffer);
  }
};

/// Calls the body at \p BodyAddress with packed \p Arguments.
using BodyInvoker = void (*)(Integer BodyAddress, LoopChunk &,
                             const char *Arguments);

template <class... Types> struct Signature {
  using Function = void (*)(LoopChunk &, Types...);

  /// Terminated by an entry of size 0.
  static constexpr ParameterInfo Parameters[] = {ArgumentCodec<Types>::Info...,
                                                 {}};
  static constexpr Integer PackedSize =
      (ArgumentCodec<Types>::Info.Size + ... + 0);

  static void invokeBody(Integer BodyAddress, LoopChunk &Chunk,
                         [[maybe_unused]] const char *Arguments) {
    // Only braced initializers are evaluated from left to right.
    struct OrderedCall {
      ADPPG_INLINE OrderedCall(Function Target, LoopChunk &Chunk,
                               Types... Values) {
        Target(Chunk, Values...);
      }
    };
    [[maybe_unused]] OrderedCall Call{
        reinterpret_cast<Function>(BodyAddress), Chunk,
        ArgumentCodec<Types>::readValue(Arguments)...};
  }

  /// Unlike always_inline, flatten is not an error where a pragma forbids
  /// inlining.
  template <class Lambda>
  __attribute__((__flatten__)) static void
  invokeInline(Lambda Body, LoopChunk &Chunk, Types... Values) {
    Body(Chunk, Values...);
  }

  template <class... Arguments>
  ADPPG_INLINE static void packArguments([[maybe_unused]] char *Buffer,
                                         Arguments &...Values) {
    (ArgumentCodec<Types>::writeValue(Buffer, Values), ...);
  }
};

template <class... Types>
Signature<Types...> deduceSignature(void (*Body)(LoopChunk &, Types...));

/// A loop body with its packed arguments.
struct BodyCall {
  LoopSite *Site;
  BodyInvoker Invoke;
  Integer BodyAddress;
  const ParameterInfo *Parameters;
  const char *Arguments;
};

} // namespace detail
} // namespace adppg

#endif
