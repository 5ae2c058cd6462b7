// Communication among the ranks of an MPI job, on bytes. It is C++20.
//
// Only the thread that called start() may call anything here. A call returns
// when its buffers may be reused, which need not be when other ranks are done;
// but no caller may rely on returning before its peers have made their calls.
// Sizes may be zero or above 2 GiB. A wait gives up the core whenever ranks
// outnumber cores. Errors end the job with a message.
#ifndef ADPPG_COLLECTIVES_H
#define ADPPG_COLLECTIVES_H

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace adppg::collectives {

//===-- The job -----------------------------------------------------------===//

/// Joins the job, or makes one of a single rank if no launcher started this
/// process. Every rank calls it, before anything else here; a static
/// constructor may. Starts MPI unless the caller has. Repeats do nothing.
void start();
/// Leaves the job, and ends MPI if start() began it. Every rank calls it, and
/// it waits for all of them. An exit handler may call it.
void finish();
/// Ends every rank at once, with \p Status. Flushes no stream.
[[noreturn]] void abort(int Status);

int rank();
int size();
/// Whether the ranks of this node outnumber the cores that they may run on.
bool oversubscribed();
/// The cores in this rank's affinity mask, each divided among the ranks that
/// may run on it, or its share of its cgroup's CPU quota if less; at least 1.
int ownCores();
/// Whether the ranks are simulated by SimGrid, and so share one process.
bool simulated();

/// What the cost model knows of the way from one rank to another.
struct Links {
  bool OneNode = true;
  /// In microseconds. The ranks of a node share its ports' bandwidth.
  double Latency = 0, Overhead = 0, PerByte = 0;
  /// A node's. The collective operations use them all, by way of other ranks.
  int Ports = 1;
  /// The lengths of row, from 1 to size(), with which a grid of the ranks
  /// follows ADPPG_TOPOLOGY.
  std::vector<int> Cuts;
};
Links links();

/// What this rank has sent to others since start(), by message or through
/// shared memory. Relayed bytes count at each hop.
struct Traffic {
  std::uint64_t Bytes = 0;
  std::uint64_t Messages = 0;
};
Traffic traffic();
/// How long this rank has waited for others since its first call of this.
double secondsBlocked();

/// Measures the cost model's parameters. Every rank calls it, and rank 0 gets
/// the text of a file for ADPPG_CALIBRATION. Links of a kind that the job does
/// not have keep their values.
std::string calibrate();

//===-- Collective operations ---------------------------------------------===//
// Every member of the group makes the same calls in the same order, with the
// same root, sizes and blocks. All work in place. Roots and blocks are
// numbered by position in the group.

/// Some of the ranks, in an order. Making one takes no communication.
class Group {
public:
  /// All ranks, in rank order.
  Group() = default;
  /// Distinct ranks, at least one.
  explicit Group(std::vector<int> Ranks);

  /// With all ranks laid out row by row in a grid of this many \p Columns: the
  /// caller's row, its column, or its tile of that size.
  static Group row(int Columns);
  static Group column(int Columns);
  static Group block(int Columns, int Width, int Height);

  [[nodiscard]] int size() const;
  /// The rank of the member at \p Position.
  [[nodiscard]] int operator[](int Position) const;
  /// The list that it was made from; empty for all ranks.
  [[nodiscard]] const std::vector<int> &listed() const { return Members; }

private:
  std::vector<int> Members;
};

/// One member's bytes of a vector. Blocks may be empty, lie in any order and
/// leave gaps, which are never touched; they may not overlap.
struct Block {
  std::size_t Offset = 0;
  std::size_t Size = 0;

  friend bool operator==(const Block &, const Block &) = default;
};
/// A block for each member.
using Blocks = std::span<const Block>;

/// An associative and commutative operation on elements. Operands are grouped
/// the same way on every run with the same ranks, sizes and settings.
struct Combiner {
  /// Sizes and offsets are multiples of this.
  std::size_t ElementSize = 1;
  /// Sets Into[i] to Into[i] combined with From[i], for \p Count elements. The
  /// two do not overlap. Temporaries are aligned as elements need, up to 16.
  void (*Apply)(void *Into, const void *From, std::size_t Count,
                void *Context) = nullptr;
  void *Context = nullptr;
};

/// Everyone gets the root's \p Size bytes.
void broadcast(void *Data, std::size_t Size, int Root, const Group & = {});
/// Each member gets its block of the root's vector. Elsewhere than on the root
/// only that block is touched, so the rest need not exist.
void scatter(void *Vector, Blocks, int Root, const Group & = {});
/// The root gets each member's block. Touches what scatter() does.
void gather(void *Vector, Blocks, int Root, const Group & = {});
/// Everyone gets each member's block.
void collect(void *Vector, Blocks, const Group & = {});
/// The root gets the combination of all vectors; the others' are clobbered.
void combineToOne(void *Vector, std::size_t Size, const Combiner &, int Root,
                  const Group & = {});
/// Everyone gets the combination of all vectors, with the same bits.
void combineToAll(void *Vector, std::size_t Size, const Combiner &,
                  const Group & = {});
/// Each member gets its block of the combination; its others are clobbered.
void distributedCombine(void *Vector, Blocks, const Combiner &,
                        const Group & = {});
/// Block j of member i's \p Out becomes block i of member j's \p In. The blocks
/// are consecutive, of \p BlockSize bytes. \p Out and \p In do not overlap.
void allToAll(const void *Out, void *In, std::size_t BlockSize,
              const Group & = {});
/// Likewise with any blocks, which each member gives for its own two vectors.
void allToAll(const void *Out, Blocks OutBlocks, void *In, Blocks InBlocks,
              const Group & = {});

/// The pixels in columns [Left, Right) of rows [Top, Bottom).
struct Box {
  int Left = 0, Top = 0, Right = 0, Bottom = 0;

  friend bool operator==(const Box &, const Box &) = default;
};
/// Both send only bounding boxes, and blend only where they overlap.
enum class Blending {
  Strips, ///< Each member blends some rows. Best for large images.
  Tree,   ///< Pairs merge whole boxes. Takes the fewest messages.
};
/// Blends the members' images into the first member's, and returns the box
/// around all that was drawn; the others' images are clobbered. Rows have
/// \p Width pixels, transparent outside each member's own box, \p Drawn.
/// \p Over need only be associative: Into is always in front of From.
Box compose(void *Pixels, int Width, Box Drawn, const Combiner &Over,
            const Group &FrontToBack = {}, Blending = Blending::Strips);

/// Returns once every member has called it.
void barrier(const Group & = {});

//===-- Between pairs of ranks --------------------------------------------===//
// Two ranks make the calls that involve them both, collective ones included,
// in the same order. Others take no part.

struct Send {
  int To;
  const void *Data;
  std::size_t Size;
};
struct Receive {
  int From;
  void *Data;
  std::size_t Size;
};

/// Performs all of these at once, so no order among peers can deadlock. What
/// one rank lists for another, the other lists in one call too, with the same
/// sizes in the same order; empty pieces are ignored. Small pieces travel
/// together and large ones are not packed. A rank may be its own peer. Received
/// bytes may not overlap any other piece. Qualify the name when passing
/// vectors, or the compiler prefers std::exchange.
void exchange(std::span<const Send> Sends, std::span<const Receive> Receives);
void send(int To, const void *Data, std::size_t Size);
void receive(int From, void *Data, std::size_t Size);

//===-- From rank 0 to its workers ----------------------------------------===//

/// On rank 0: hands a message of any size to every other rank. Does not wait
/// for them unless they are many commands behind, or it is over 4000 bytes
/// (across nodes) or fills a channel of 8 to 256 KiB (within one).
void postCommand(std::span<const std::byte> Command);
/// On other ranks: the next command, aligned to 16 and valid until the next
/// call. Spins, then yields, then sleeps, so a long wait costs no core. Some
/// workers relay commands, so all must keep calling it.
std::span<const std::byte> awaitCommand();

/// On rank 0, while no rank is using the job's counter: sets it. Ranks see the
/// value once they have any later message or command from rank 0.
void setCounter(std::int64_t Value);
/// Atomically adds to the counter and returns what it held. Completes while
/// rank 0 computes; from another node, only if the MPI library progresses
/// one-sided operations by itself, and else when rank 0 next calls this or
/// waits.
std::int64_t fetchAndAdd(std::int64_t Amount);
/// Raises the job's mark, which starts at 0, to at least \p Value, and returns
/// what it held. Completes as fetchAndAdd() does.
std::int64_t raiseMark(std::int64_t Value);

} // namespace adppg::collectives

#endif
