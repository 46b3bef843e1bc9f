#include "opsmith/Exec/Fiber.h"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

using namespace opsmith;
namespace context = boost::context;

struct Fiber::Impl {
  std::function<void()> body;
  uintptr_t stackTop = 0;
  context::fiber caller, self;
};

Fiber::Fiber(std::function<void()> body) : impl(new Impl{std::move(body)}) {
  impl->self = context::fiber(std::allocator_arg, context::protected_fixedsize_stack(kStackBytes),
                              [this](context::fiber &&caller) -> context::fiber {
                                impl->caller = std::move(caller);
                                impl->stackTop =
                                    reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
                                while (true) {
                                  impl->body();
                                  suspend();
                                }
                              });
}

Fiber::~Fiber() = default;

void Fiber::resume() { impl->self = std::move(impl->self).resume(); }

void Fiber::suspend() { impl->caller = std::move(impl->caller).resume(); }

bool Fiber::isOnStack(const void *pointer) const {
  return impl->stackTop - reinterpret_cast<uintptr_t>(pointer) < kStackBytes;
}
