// C's operations on _Atomic numbers, whose types the translation leaves plain.
// All are sequentially consistent, which satisfies any weaker order.
#ifndef ADPPG_ATOMIC_H
#define ADPPG_ATOMIC_H

#pragma GCC system_header

extern "C++" {
namespace adppg {

template <class Type> class Atomic {
  template <class Unqualified> static Unqualified decayType(Unqualified);
  using Value = decltype(decayType(Type()));
  static constexpr int Order = __ATOMIC_SEQ_CST;

public:
  explicit Atomic(Type &Object) : Object(Object) {}

  Value load() const {
    Value Result;
    __atomic_load(&Object, &Result, Order);
    return Result;
  }
  bool compareExchange(Value *Expected, Value Desired) const {
    return __atomic_compare_exchange(&Object, Expected, &Desired, false, Order,
                                     Order);
  }
  /// Replaces the value with the result of \p Update, and returns the old
  /// value.
  template <class Function> Value fetchAndUpdate(Function Update) const {
    Value Old = load();
    while (!compareExchange(&Old, Update(Old))) {
    }
    return Old;
  }
  Value exchange(Value Desired) const {
    return fetchAndUpdate([&](Value) { return Desired; });
  }

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): as in C.
  Value operator=(Value Desired) const {
    exchange(Desired);
    return Desired;
  }

  /// Signed atomics wrap, so integers are added as unsigned.
  template <class Operand> static auto toWrapping(Operand Number) {
    if constexpr (Value(0.5) == Value(0) && Operand(0.5) == Operand(0))
      return static_cast<unsigned long long>(Number);
    else
      return Number;
  }

#define ADPPG_UPDATE(Name, Sign, Convert)                                      \
  template <class Operand> Value Name(Operand Amount) const {                  \
    return fetchAndUpdate(                                                     \
        [&](Value Old) { return Value(Old Sign Convert(Amount)); });           \
  }                                                                            \
  template <class Operand> Value operator Sign##=(Operand Amount) const {      \
    return Value(Name(Amount) Sign Convert(Amount));                           \
  }
  ADPPG_UPDATE(fetchAdd, +, toWrapping)
  ADPPG_UPDATE(fetchSubtract, -, toWrapping)
  ADPPG_UPDATE(fetchMultiply, *, )
  ADPPG_UPDATE(fetchDivide, /, )
  ADPPG_UPDATE(fetchRemainder, %, )
  ADPPG_UPDATE(fetchAnd, &, )
  ADPPG_UPDATE(fetchOr, |, )
  ADPPG_UPDATE(fetchXor, ^, )
  ADPPG_UPDATE(fetchShiftLeft, <<, )
  ADPPG_UPDATE(fetchShiftRight, >>, )
#undef ADPPG_UPDATE

  Value operator++() const { return *this += 1; }
  Value operator--() const { return *this -= 1; }
  Value operator++(int) const { return fetchAdd(1); }
  Value operator--(int) const { return fetchSubtract(1); }

private:
  Type &Object;
};

template <class Type> Atomic<Type> makeAtomic(Type &Object) {
  return Atomic<Type>(Object);
}

} // namespace adppg
}

#endif
