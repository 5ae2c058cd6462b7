// A callback parameter that allocates nothing.
#ifndef ADPPG_SUPPORT_FUNCTIONREF_H
#define ADPPG_SUPPORT_FUNCTIONREF_H

#include <type_traits>

namespace adppg::runtime {

/// A non-owning reference to a callable, which must outlive the reference.
template <class Signature> class FunctionRef;
template <class ResultType, class... ArgumentTypes>
class FunctionRef<ResultType(ArgumentTypes...)> {
public:
  template <class Callable>
    requires(!std::is_same_v<Callable, FunctionRef>)
  FunctionRef(const Callable &Target)
      : Target(&Target),
        Invoke([](const void *ErasedTarget, ArgumentTypes... Arguments) {
          return static_cast<ResultType>(
              (*static_cast<const Callable *>(ErasedTarget))(Arguments...));
        }) {}

  ResultType operator()(ArgumentTypes... Arguments) const {
    return Invoke(Target, Arguments...);
  }

private:
  const void *Target;
  ResultType (*Invoke)(const void *, ArgumentTypes...);
};

} // namespace adppg::runtime

#endif
