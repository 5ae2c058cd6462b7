// The tests' vectors represent a C program's heap blocks, so they must come
// from malloc. AddressSanitizer's operator new would not call it.
#include <cstdlib>
#include <new>

void *operator new(std::size_t Size) {
  if (void *Block = std::malloc(Size))
    return Block;
  throw std::bad_alloc();
}

void *operator new(std::size_t Size, const std::nothrow_t &) noexcept {
  return std::malloc(Size);
}

void operator delete(void *Block) noexcept { std::free(Block); }
void operator delete(void *Block, std::size_t) noexcept { std::free(Block); }
