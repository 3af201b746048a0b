#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

/* Vectors are only ever passed between functions of this file. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wpsabi"

#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline, unused))
#else
#define INLINE static inline __attribute__((unused))
#endif
#define SERVICE static __attribute__((noinline, unused))
#define LOCAL static __attribute__((unused))
/* The engine compiles a large program as several files. All but one of them define IS_PART. */
#define APART __attribute__((noinline, visibility("hidden")))
#ifdef IS_PART
#define SHARED extern __attribute__((visibility("hidden")))
#else
#define SHARED __attribute__((visibility("hidden")))
#endif
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* The bytes in the widest register for which the helpers may name x86 instructions. */
#if defined(__x86_64__) && defined(__AVX512BW__)
#define X86_REGISTER 64
#elif defined(__x86_64__) && defined(__AVX2__)
#define X86_REGISTER 32
#else
#define X86_REGISTER 0
#endif
#define WHOLE(buffer) (*(const char(*)[1ll << 34])(buffer))
#if __GNUC__ >= 12 || defined(__clang__)
#define HAS_SHUFFLES 1
#endif

typedef uint8_t u1, u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef float f32;
typedef double f64;

/* Runs `count` iterations of a parallel loop from number `first`. Gives 0 unless it failed. */
typedef int task(const void *closure, i32 first, i32 count);

/* What the caller of `irlang_run` provides. */
struct host {
  /* Writes the program's print number `line`, given each lane of its values. Gives 0 unless it failed. */
  int (*print)(void *printer, u32 line, const u64 *lanes, u64 count);
  void *printer;
  /* One lane of a built-in such as `sin`, which must be the same on every machine. */
  u64 (*builtin)(const void *builtins, u32 number, const u64 *operands);
  const void *builtins;
  int (*parallel)(const void *pool, task *body, const void *closure, i32 count);
  const void *pool;
  const volatile u8 *interrupt;
  u64 max_steps, max_memory, stack_bytes;
};

/* A zero-filled piece of memory, in a list so that a failed run can give it back. */
struct block {
  struct block *previous, *next;
  u64 charge;
  void *data;
};

/* A reference is the position of a slot, and above it the slot's generation, so a stale one is never live. */
typedef u64 ref;
struct slot {
  ref reference;
  void *data;
  u64 bytes;
  /* Null for the entry's buffers, which cannot be freed. */
  struct block *block;
  /* Null unless it is a `Stack` buffer. The rank is in the frame that made the buffer, which outlives it. */
  u64 *stack_rank;
  u32 next_vacant;
};

/* The state of one thread. */
struct run {
  jmp_buf exit;
  struct block *blocks;
  uintptr_t stack_limit;
  u64 steps, stacked;
  /* The product of the extents of the parallel loops that this thread is in, or 0 outside them all. */
  u64 shares;
};

SHARED struct host host;
SHARED u64 charged;
/* Tasks read these, but only the main thread changes them. Slot 0 is null's. */
SHARED struct slot *slots;
SHARED u32 slot_count, slot_capacity, first_vacant;

/* Any fault, failed assertion or limit ends the run here. The host then finds out which it was. */
SERVICE __attribute__((noreturn, cold)) void fail(struct run *run) { longjmp(run->exit, 1); }

INLINE void require(struct run *run, int condition) {
  if (!LIKELY(condition)) fail(run);
}

INLINE void step(struct run *run) {
  require(run, !*host.interrupt && (!COUNTS_STEPS || run->steps++ < host.max_steps));
}

/* Gives the depth of a call that is about to be made. */
INLINE u32 descend(struct run *run, u32 depth) {
  step(run);
  require(run, depth < CALL_DEPTH && (uintptr_t)__builtin_frame_address(0) > run->stack_limit);
  return depth + 1;
}

INLINE i64 below_zero(i64 a) { return a < 0 ? a : 0; }
INLINE i64 above_zero(i64 a) { return a > 0 ? a : 0; }

/* Whether an index that starts at `first`, and moves this far over iterations and over lanes, stays in bounds. */
INLINE int fits(i64 first, i64 over_iterations, i64 over_lanes, i64 extent) {
  return (first + below_zero(over_iterations) + below_zero(over_lanes) >= 0) &
         (first + above_zero(over_iterations) + above_zero(over_lanes) < extent);
}

INLINE u64 checked(struct run *run, i64 index, i64 over_lanes, i64 extent) {
  /* In a loop that breaks its promise, loading the index again after the check might give another one. */
  if (HAS_THREADS) __asm__("" : "+r"(index));
  const i64 starts = over_lanes ? above_zero(extent - (over_lanes < 0 ? -over_lanes : over_lanes)) : extent;
  require(run, (u64)(index + below_zero(over_lanes)) < (u64)starts);
  return index;
}

/* A vector index whose lane `i` is `max(min(first + i*stride, high), low) + offset`. */
struct lanes {
  i32 first, stride, low, high, offset;
};

INLINE int is_unclamped(struct lanes index, i64 over_lanes) {
  return (index.first + below_zero(over_lanes) >= index.low) & (index.first + above_zero(over_lanes) <= index.high);
}

INLINE u64 lane_index(struct run *run, struct lanes index, u32 lane, i64 extent) {
  const i32 free = index.first + lane * index.stride, lowered = free < index.high ? free : index.high;
  return checked(run, (i32)((u32)(lowered > index.low ? lowered : index.low) + index.offset), 0, extent);
}

/* A count of elements times one more extent. It stops just past the limit, since a later extent may be 0. */
INLINE i64 times(struct run *run, i64 count, i32 extent) {
  require(run, extent >= 0);
  return count * extent > INT32_MAX ? (i64)INT32_MAX + 1 : count * extent;
}

#ifdef MADV_HUGEPAGE
enum { LARGE_PAGE = 2 << 20, SPARE_SIZES = 4 };

/* A freed block of each size up to a few large pages. Clearing it again is quicker than having the system do so. */
SHARED void *spares[SPARE_SIZES];

/* Gives zeros. A large block gets large pages, each of which costs one fault and not hundreds. */
INLINE void *obtain(u64 bytes) {
  if (bytes < LARGE_PAGE / 2) return calloc(1, bytes);
  const u64 pages = (bytes + LARGE_PAGE - 1) / LARGE_PAGE;
  void *memory = pages <= SPARE_SIZES ? __atomic_exchange_n(&spares[pages - 1], NULL, __ATOMIC_ACQ_REL) : NULL;
  if (memory) return __builtin_memset(memory, 0, bytes);
  memory = mmap(NULL, pages * LARGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return NULL;
  madvise(memory, pages * LARGE_PAGE, MADV_HUGEPAGE);
  return memory;
}

INLINE void give_back(void *memory, u64 bytes) {
  if (bytes < LARGE_PAGE / 2) return free(memory);
  const u64 pages = (bytes + LARGE_PAGE - 1) / LARGE_PAGE;
  if (pages <= SPARE_SIZES) memory = __atomic_exchange_n(&spares[pages - 1], memory, __ATOMIC_ACQ_REL);
  if (memory) munmap(memory, pages * LARGE_PAGE);
}

#ifndef IS_PART
static __attribute__((destructor)) void give_back_spares(void) {
  for (u64 size = 0; size < SPARE_SIZES; size++) {
    if (spares[size]) munmap(spares[size], (size + 1) * LARGE_PAGE);
  }
}
#endif
#else
INLINE void *obtain(u64 bytes) { return calloc(1, bytes); }
INLINE void give_back(void *memory, u64 bytes) { free(memory); }
#endif

SERVICE struct block *acquire(struct run *run, i64 count, u64 element_bytes) {
  enum { ALIGNMENT = 64 };
  const u64 charge = count * element_bytes + sizeof(struct block) + ALIGNMENT;
  require(run, count <= INT32_MAX && __atomic_add_fetch(&charged, charge, __ATOMIC_RELAXED) <= host.max_memory);
  struct block *block = obtain(charge);
  require(run, block != NULL);
  char *after = (char *)(block + 1);
  *block = (struct block){NULL, run->blocks, charge, after + -(uintptr_t)after % ALIGNMENT};
  if (block->next) block->next->previous = block;
  return run->blocks = block;
}

/* Does nothing the second time, so the end of a block need not know whether there was a `free`. */
SERVICE void discard(struct run *run, struct block **owner) {
  struct block *block = *owner;
  if (!block) return;
  *owner = NULL;
  *(block->previous ? &block->previous->next : &run->blocks) = block->next;
  if (block->next) block->next->previous = block->previous;
  __atomic_sub_fetch(&charged, block->charge, __ATOMIC_RELAXED);
  give_back(block, block->charge);
}

/* The live `Stack` buffers are ranked from 1, and only the highest may end. */
INLINE void unstack(struct run *run, u64 *rank) {
  require(run, !*rank || *rank == run->stacked--);
  *rank = 0;
}

/* Lets block form end a `Stack` buffer out of turn. Those above it were made by the same call, so are among `ranks`. */
INLINE void put_on_top(struct run *run, u64 *rank, u64 *ranks, u64 count) {
  if (!*rank || *rank == run->stacked) return;
  for (u64 other = 0; other < count; other++) ranks[other] -= ranks[other] > *rank;
  *rank = run->stacked;
}

SERVICE ref enrol(struct run *run, void *data, u64 bytes, struct block *block, u64 *stack_rank) {
  u32 position = first_vacant;
  if (position) {
    first_vacant = slots[position].next_vacant;
  } else {
    if (slot_count == slot_capacity) {
      struct slot *more = slot_capacity < INT32_MAX ? realloc(slots, (slot_capacity * 2ull + 8) * sizeof *slots) : NULL;
      require(run, more != NULL);
      slots = more;
      slot_capacity = slot_capacity * 2 + 8;
    }
    position = slot_count++;
    slots[position].reference = position;
  }
  slots[position] = (struct slot){slots[position].reference, data, bytes, block, stack_rank, 0};
  return slots[position].reference;
}

SERVICE ref create(struct run *run, i64 count, u64 element_bytes, u64 *stack_rank) {
  struct block *block = acquire(run, count, element_bytes);
  return enrol(run, block->data, count * element_bytes, block, stack_rank);
}

/* The slot of a live buffer, or else null's, in which no index is in bounds. */
INLINE struct slot *slot_of(ref reference) {
  return &slots[(u32)reference < slot_count && slots[(u32)reference].reference == reference ? (u32)reference : 0];
}

/* The end of an `allocate`'s block, or a `release`. */
SERVICE void release(struct run *run, ref reference) {
  struct slot *slot = slot_of(reference);
  if (!slot->block) return;
  if (slot->stack_rank) unstack(run, slot->stack_rank);
  discard(run, &slot->block);
  slot->bytes = 0;
  slot->reference += 1ull << 32;
  /* A slot that has run out of generations is retired. */
  if (slot->reference >> 32 < UINT32_MAX) {
    slot->next_vacant = first_vacant;
    first_vacant = (u32)reference;
  }
}

INLINE void free_buffer(struct run *run, ref reference) {
  require(run, slot_of(reference)->block != NULL);
  release(run, reference);
}

INLINE void print(struct run *run, u32 line, const u64 *lanes, u64 count) {
  require(run, !host.print(host.printer, line, lanes, count));
}

INLINE u64 bits_of_f32(f32 a) { return (union { f32 value; u32 bits; }){a}.bits; }
INLINE u64 bits_of_f64(f64 a) { return (union { f64 value; u64 bits; }){a}.bits; }
INLINE f32 f32_of_bits(u64 a) { return (union { u32 bits; f32 value; }){(u32)a}.value; }
INLINE f64 f64_of_bits(u64 a) { return (union { u64 bits; f64 value; }){a}.value; }

/* Floats must be rounded after each operation, and keep the sign of zero. What follows holds GCC 11 and 12 to that. */

/* GCC 12 matches no pattern across this, and it costs no instruction. A float that is converted to an integer goes
   through it, since converting that back would otherwise become `trunc`, which gives -0.0 for -0.5. */
#if __GNUC__ >= 12 && !defined(__clang__)
#define BARRIER(a) __builtin_assoc_barrier(a)
#else
#define BARRIER(a) (a)
#endif

/* Without barriers, the vectoriser fuses products into neighbouring sums and differences, even when contraction is off.
   Without a call, the parser turns `0.0 - x` into `-x` where x is a converted integer or an absolute value. */
INLINE f32 add_f32(f32 a, f32 b) { return BARRIER(a) + BARRIER(b); }
INLINE f64 add_f64(f64 a, f64 b) { return BARRIER(a) + BARRIER(b); }
INLINE f32 sub_f32(f32 a, f32 b) { return BARRIER(a) - BARRIER(b); }
INLINE f64 sub_f64(f64 a, f64 b) { return BARRIER(a) - BARRIER(b); }

/* Where a vector of f64 is narrowed and then converted again, GCC leaves out the narrowing. So a narrowed value is
   multiplied by a 1 that the compiler cannot know. */
SHARED f32 opaque_one;

typedef void job(struct run *run, const void *closure, i32 first, i32 count);

/* Gives 0 unless the job failed. Either way, its memory is given back. */
SERVICE int attempt(struct run *run, job *job, const void *closure, i32 first, i32 count) {
  volatile int failed = 1;
  if (!setjmp(run->exit)) {
    job(run, closure, first, count);
    failed = 0;
  }
  for (struct block *block; (block = run->blocks);) discard(run, &block);
  return failed;
}

struct team {
  job *job;
  const void *closure;
  u64 shares;
};

SERVICE int work(const void *team, i32 first, i32 count) {
  struct run run = {.shares = ((const struct team *)team)->shares};
  return attempt(&run, ((const struct team *)team)->job, ((const struct team *)team)->closure, first, count);
}

/* An inner loop is shared out too, if those around it have so few iterations that threads might be left idle. */
INLINE void parallel(struct run *run, job *job, const void *closure, i32 count) {
  enum { ENOUGH_SHARES = NESTS_TASKS ? 64 : 1 };
  const struct team team = {job, closure, (run->shares ? run->shares : 1) * count};
  if (run->shares >= ENOUGH_SHARES || count < 2) job(run, closure, 0, count);
  else require(run, !host.parallel(host.pool, work, &team, count));
}

#ifndef IS_PART
static job start;

/* Runs the entry. `arguments` has each lane of a value, and a buffer's address and extents. Gives 0 unless it failed. */
#ifdef _WIN32
__declspec(dllexport)
#endif
int irlang_run(const struct host *given, const u64 *arguments) {
  struct run run = {.stack_limit = (uintptr_t)__builtin_frame_address(0) - given->stack_bytes};
  const volatile f32 one = 1;
  opaque_one = one;
  host = *given;
  const int failed = attempt(&run, start, arguments, 0, 0);
  free(slots);
  slots = NULL;
  charged = slot_count = slot_capacity = first_vacant = 0;
  return failed;
}
#endif
