// `gpu.launch`. Blocks run one after another. A block's threads are fibers with a frame each,
// which take turns from one barrier to the next.
#include "Compiler.h"

#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Exec/Fiber.h"

#include <deque>

using namespace opsmith;
using namespace opsmith::exec;

namespace {

constexpr int64_t kMaxBlockThreads = 1024;
/// What fits a fiber's stack.
constexpr unsigned kMaxThreadDepth = 100;

using Index = GpuThread::Index;

/// The position of number `n` among `sizes`, of which x varies fastest.
Index delinearize(int64_t n, Index sizes) {
  return {n % sizes[0], n / sizes[0] % sizes[1], n / sizes[0] / sizes[1]};
}

struct Thread : GpuThread {
  Thread(const Frame &host, function_ref<bool(Frame &)> body)
      : GpuThread(host.thread ? *host.thread : GpuThread()), frame(host),
        ownFiber([this, body] { succeeded = body(frame); }) {
    fiber = &ownFiber;
    frame.thread = this;
    frame.depthLeft = std::min(frame.depthLeft, kMaxThreadDepth);
  }
  Frame frame;
  bool succeeded = true;
  Fiber ownFiber;
};

/// Makes a block's threads. Each has a stack, and a copy of the host's values that it uses.
bool makeThreads(Operation *op, Frame &host, const ThreadValues &values, int64_t count,
                 function_ref<bool(Frame &)> body, std::deque<Thread> &threads) {
  Frame model(host.machine, values, &host);
  model.iteration = host.iteration;
  host.pass(values.inHost, model, values.inThread);
  if (!model.hold(op, count * (model.getBytes() + Fiber::kStackBytes)))
    return false;
  for (int64_t i = 0; i != count; ++i)
    threads.emplace_back(model, body);
  return true;
}

struct Launch {
  gpu::LaunchOp op;
  Slots gridSize, blockSize;
  Graph body;
  ThreadValues values;

  bool operator()(Frame &host) const;

private:
  bool allocate(Frame &frame, Value buffer) const;
  bool startBlock(std::deque<Thread> &threads) const;
};

bool Launch::allocate(Frame &frame, Value buffer) const {
  auto type = buffer.getType().as<MemRefType>();
  if (!type || !type.hasStaticShape() || !isRunnable(type))
    return op->emitOpError() << "cannot be run: its buffers need static shapes and plain elements";
  return frame.set(body.getArguments()[buffer.getIndex()],
                   frame.machine.allocateMemRef(op, type, type.getShape()));
}

bool Launch::startBlock(std::deque<Thread> &threads) const {
  const Slots &arguments = body.getArguments();
  Frame &first = threads.front().frame;
  for (Value buffer : op.getWorkgroupBuffers())
    if (!allocate(first, buffer))
      return false;
  for (Thread &thread : threads) {
    const Slot *next = arguments.begin();
    for (Index index : {thread.blockId, thread.threadId, thread.gridDim, thread.blockDim})
      for (int64_t number : index)
        thread.frame.setInt(*next++, number);
    for (Value buffer : op.getWorkgroupBuffers())
      thread.frame.array(arguments[buffer.getIndex()]) = first.array(arguments[buffer.getIndex()]);
    for (Value buffer : op.getPrivateBuffers())
      if (!allocate(thread.frame, buffer))
        return false;
  }
  return true;
}

bool runBlock(std::deque<Thread> &threads) {
  const Thread &first = threads.front();
  do {
    for (Thread &thread : threads) {
      thread.fiber->resume();
      if (!thread.succeeded)
        return false;
      if (thread.barrier == first.barrier)
        continue;
      const Thread &waiting = first.barrier ? first : thread;
      const Thread &stray = first.barrier ? thread : first;
      return waiting.barrier->emitOpError()
             << "is divergent: in block " << formatIndex(first.blockId) << ", thread "
             << formatIndex(waiting.threadId) << " waits here, but thread "
             << formatIndex(stray.threadId) << (stray.barrier ? " waits at another" : " has ended");
    }
  } while (first.barrier);
  return true;
}

bool Launch::operator()(Frame &host) const {
  if (host.thread)
    return op->emitOpError() << "cannot be run inside another launch";
  Index grid, block;
  llvm::copy(host.getInts(gridSize), grid.begin());
  llvm::copy(host.getInts(blockSize), block.begin());
  int64_t numBlocks = multiplySizes(grid), numThreads = multiplySizes(block);
  if (*llvm::min_element(grid) < 0 || *llvm::min_element(block) < 0 || isDynamic(numBlocks) ||
      isDynamic(numThreads) || numThreads > kMaxBlockThreads)
    return op->emitOpError() << "cannot launch " << formatIndex(grid) << " blocks of "
                             << formatIndex(block) << " threads; a block has at most "
                             << kMaxBlockThreads;
  if (numThreads == 0)
    return true;
  if (!host.machine.canSpend(op, multiplySizes(numBlocks, numThreads)))
    return false;

  auto run = [&](Frame &frame) { return body.run(frame) != nullptr; };
  std::deque<Thread> threads;
  if (!makeThreads(op, host, values, numThreads, run, threads))
    return false;
  for (auto [i, thread] : llvm::enumerate(threads)) {
    thread.threadId = delinearize(static_cast<int64_t>(i), block);
    thread.blockDim = block;
    thread.gridDim = grid;
  }
  for (int64_t i = 0; i != numBlocks; ++i) {
    for (Thread &thread : threads)
      thread.blockId = delinearize(i, grid);
    if (!startBlock(threads) || !runBlock(threads))
      return false;
  }
  return true;
}

Step compileLaunch(Compiler &c, gpu::LaunchOp op) {
  if (op.getClusterSizeX())
    return refuse(op, "the interpreter does not support clusters");
  Launch launch{op, c.get({op.getGridSizeX(), op.getGridSizeY(), op.getGridSizeZ()}),
                c.get({op.getBlockSizeX(), op.getBlockSizeY(), op.getBlockSizeZ()})};
  launch.values = c.compileForThreads(op, [&] { launch.body = c.compileGraph(op.getBody()); });
  return launch;
}

/// Outside a launch there is one thread, and nothing to wait for.
Step compileBarrier(Compiler &, gpu::BarrierOp op) {
  return [op](Frame &frame) {
    if (GpuThread *thread = frame.thread) {
      thread->barrier = op;
      thread->fiber->suspend();
      thread->barrier = nullptr;
    }
    return true;
  };
}

template <typename OpT, Index GpuThread::*Member> Step compileQuery(Compiler &c, OpT op) {
  return [op, axis = static_cast<size_t>(op.getDimension()),
          result = c.get(op.getResult())](Frame &frame) -> bool {
    if (!frame.thread)
      return op->emitOpError() << "runs outside any gpu.launch";
    frame.setInt(result, (frame.thread->*Member)[axis]);
    return true;
  };
}

} // namespace

bool exec::runAsThreads(Operation *op, Frame &host, const ThreadValues &values,
                        ArrayRef<int64_t> shape,
                        function_ref<void(Frame &, ArrayRef<int64_t>)> start, const Body &body) {
  int64_t count = multiplySizes(shape);
  if (isDynamic(count) || count > kMaxBlockThreads)
    return op->emitOpError() << "has a barrier, and more iterations than a block has threads";
  auto run = [&](Frame &frame) { return body.run(frame); };
  std::deque<Thread> threads;
  if (!makeThreads(op, host, values, count, run, threads))
    return false;
  auto next = threads.begin();
  forEachIndex(shape, [&](ArrayRef<int64_t> index) {
    start((next++)->frame, index);
    return true;
  });
  return threads.empty() || runBlock(threads);
}

void exec::addGpuOps(OpTable &table) {
  table.add(compileLaunch);
  table.add(compileBarrier);
  table.add(compileQuery<gpu::ThreadIdOp, &GpuThread::threadId>);
  table.add(compileQuery<gpu::BlockIdOp, &GpuThread::blockId>);
  table.add(compileQuery<gpu::BlockDimOp, &GpuThread::blockDim>);
  table.add(compileQuery<gpu::GridDimOp, &GpuThread::gridDim>);
}
