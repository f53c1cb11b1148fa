/* The C interface of libattrrt, the runtime of programs that attrcc compiles. See docs/runtime.md.
 *
 * Every function may be called from any thread. A command is used by one thread at a time. */
#ifndef ATTRRT_H
#define ATTRRT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ATTRRT_API(result) extern "C" __attribute__((nothrow)) result
#else
#define ATTRRT_API(result) result
#endif

typedef struct attrrt_device attrrt_device;   /* Lives as long as the process. */
typedef struct attrrt_kernel attrrt_kernel;   /* Lives as long as the process. */
typedef struct attrrt_queue attrrt_queue;     /* Destroyed by its creator. */
typedef struct attrrt_errors attrrt_errors;   /* Borrowed from a queue or an event. */
typedef struct attrrt_command attrrt_command; /* Consumed by submitting or discarding it. */
typedef struct attrrt_event attrrt_event;     /* Counted. */
typedef struct attrrt_buffer attrrt_buffer;   /* Counted, together with its parts. */
/* These are all counted. */
typedef struct attrrt_pool attrrt_pool;
typedef struct attrrt_graph attrrt_graph;
typedef struct attrrt_node attrrt_node;
typedef struct attrrt_executable attrrt_executable;
typedef struct attrrt_parameter attrrt_parameter;
typedef struct attrrt_choices attrrt_choices;

/* ---- Errors ---- */

/* 0 for success, or else a value of sycl::errc. */
typedef int attrrt_status;

/* Describes this thread's latest failure. */
ATTRRT_API(const char *) attrrt_error_message(void);

/* Something of the caller's that the runtime keeps. It calls `drop`, unless that is null, exactly once, even when
 * the call that took it fails. No callback may throw. */
typedef struct attrrt_owned {
  void *data;
  void (*drop)(void *data);
} attrrt_owned;

/* The answer to a query: a list of numbers, or a text. It is valid until this thread's next query. */
typedef struct attrrt_value {
  size_t count;
  const uint64_t *numbers;
  const char *text;
} attrrt_value;

/* ---- Devices ---- */

enum { ATTRRT_CPU, ATTRRT_CUDA, ATTRRT_OPENCL };

/* Gives the device at `index` among those that ONEAPI_DEVICE_SELECTOR allows, or null after the last. GPUs come first.
 */
ATTRRT_API(attrrt_status) attrrt_device_at(size_t index, const attrrt_device **device);
/* Gives the CPU, or null if it is not allowed, without starting a GPU driver. */
ATTRRT_API(attrrt_status) attrrt_device_cpu(const attrrt_device **device);
/* Like attrrt_device_at, among the CPUs and among one back end's devices. These start fewer drivers. */
ATTRRT_API(attrrt_status) attrrt_device_cpu_at(size_t index, const attrrt_device **device);
ATTRRT_API(attrrt_status) attrrt_platform_device_at(int backend, size_t index, const attrrt_device **device);
/* Gives the first device that can run the program's code, or else the first. */
ATTRRT_API(attrrt_status) attrrt_device_default(const attrrt_device **device);
ATTRRT_API(int) attrrt_device_backend(const attrrt_device *device);
/* The device's number within its back end. */
ATTRRT_API(int) attrrt_device_ordinal(const attrrt_device *device);
/* `name` is that of a descriptor in sycl::info::device, or in an extension's namespace of that name. */
ATTRRT_API(attrrt_status) attrrt_device_query(const attrrt_device *device, const char *name, attrrt_value *value);
/* `name` is that of a descriptor in sycl::info::platform. */
ATTRRT_API(attrrt_status) attrrt_platform_query(int backend, const char *name, attrrt_value *value);
/* Gives whether a device can be given access to another's device memory or, with `atomically`, atomic access. */
ATTRRT_API(attrrt_status)
attrrt_peer_query(const attrrt_device *device, const attrrt_device *peer, int atomically, int *answer);
/* Turns that access on or off. It fails if nothing would change. */
ATTRRT_API(attrrt_status) attrrt_peer_set(const attrrt_device *device, const attrrt_device *peer, int on);
/* Lines for people: the devices, and why any is missing. They are valid until this thread's next query. */
ATTRRT_API(const char *) attrrt_device_report(void);

/* ---- Kernels ---- */

/* Called by each object file when it is loaded and unloaded. */
ATTRRT_API(void) attrrt_register_image(const void *image);
ATTRRT_API(void) attrrt_unregister_image(const void *image);

/* Gives the kernel at `index` among those that are loaded, or null after the last. */
ATTRRT_API(attrrt_status) attrrt_kernel_at(size_t index, const attrrt_kernel **kernel);
/* Finds the one kernel that the key of a type names. */
ATTRRT_API(attrrt_status) attrrt_kernel_find(const char *key, const attrrt_kernel **kernel);
ATTRRT_API(const char *) attrrt_kernel_name(const attrrt_kernel *kernel);
ATTRRT_API(int) attrrt_kernel_runs_on(const attrrt_kernel *kernel, const attrrt_device *device);
/* Whether the kernel reads the specialization constant `key` or, if that is null, any. */
ATTRRT_API(int) attrrt_kernel_reads_constant(const attrrt_kernel *kernel, const char *key);
/* `name` is that of a descriptor in sycl::info::kernel_device_specific or, with no device, in sycl::info::kernel. */
ATTRRT_API(attrrt_status)
attrrt_kernel_query(const attrrt_kernel *kernel, const attrrt_device *device, const char *name, attrrt_value *value);

/* ---- Kernel bundles ---- */

/* Some kernels, and the devices that they are for. The caller stores its bundles. One that the runtime gives lists each
 * device and kernel once, and its arrays are valid until this thread's next call that gives a bundle. */
typedef struct attrrt_bundle {
  /* Any value. Bundles can be merged only if theirs are equal. */
  const void *context;
  const attrrt_device *const *devices;
  size_t device_count;
  const attrrt_kernel *const *kernels;
  size_t kernel_count;
} attrrt_bundle;

/* Gives the bundle that is wanted. It fails if there is no device, or if a kernel runs on none of the devices. */
ATTRRT_API(attrrt_status) attrrt_bundle_of(attrrt_bundle wanted, attrrt_bundle *made);
/* The same with every loaded kernel that runs on one of the devices, in place of the kernels of `wanted`. */
ATTRRT_API(attrrt_status) attrrt_bundle_of_all(attrrt_bundle wanted, attrrt_bundle *made);
/* Gives whether each kernel runs on one of the devices. It fails if there is no device. */
ATTRRT_API(attrrt_status) attrrt_bundle_exists(attrrt_bundle wanted, int *answer);

enum {
  ATTRRT_GIVEN_DEVICES,  /* Those in `devices`, which every bundle must have. */
  ATTRRT_COMMON_DEVICES, /* Those that every bundle has. */
  ATTRRT_SAME_DEVICES    /* The same, and no bundle may have others. */
};
/* Gives one bundle with the kernels of several, except those that run on none of the devices that `how` chooses. */
ATTRRT_API(attrrt_status)
attrrt_bundle_merge(const attrrt_bundle *bundles, size_t count, int how, const attrrt_device *const *devices,
                    size_t device_count, attrrt_bundle *made);

/* ---- Reductions ---- */

/* How to launch a reduction over a range: as ATTRRT_GROUPS, where group `g` takes the `chunk` indices from `g * chunk`.
 * In GPU code over one dimension it must then take every `groups`th chunk after that one. */
typedef struct attrrt_reduction_plan {
  size_t groups;
  size_t group_size;
  size_t chunk;
} attrrt_reduction_plan;

/* Plans a reduction over `items` indices. `unroll` is how many a work-item visits in one pass of its main loop, and
 * `has_array` says whether any of the reduction's variables has more than one element. */
ATTRRT_API(attrrt_status)
attrrt_plan_reduction(const attrrt_device *device, size_t items, int dimensions, size_t unroll, int has_array,
                      attrrt_reduction_plan *plan);

/* ---- Unified shared memory ---- */

enum { ATTRRT_HOST_MEMORY, ATTRRT_DEVICE_MEMORY, ATTRRT_SHARED_MEMORY, ATTRRT_UNKNOWN_MEMORY };

/* Returns null on failure. `align` is 0 or a power of two. `context` is any value by which to group allocations. */
ATTRRT_API(void *)
attrrt_allocate(const attrrt_device *device, const void *context, int kind, size_t bytes, size_t align);
ATTRRT_API(attrrt_status) attrrt_free(void *pointer);
/* The kind of the context's allocation that holds `pointer`. Gives its device too, if the kind is known. */
ATTRRT_API(int) attrrt_pointer_kind(const void *pointer, const void *context, const attrrt_device **device);

/* ---- Buffers: memory that the runtime moves between devices ---- */

/* Flags for an access. DISCARD says that the old contents are not needed. */
enum { ATTRRT_READ = 0, ATTRRT_WRITE = 1, ATTRRT_DISCARD = 2 };

typedef struct attrrt_buffer_setup {
  size_t bytes;
  size_t align;
  /* Host memory for the buffer to live in, or null to have the runtime allocate it. */
  void *storage;
  /* The first contents: `storage`, other memory to copy now, or null for none. */
  const void *contents;
  attrrt_owned owner;
  /* Called when the last reference is released and all work on the buffer is complete, as far as
   * attrrt_buffer_set_write_back asked for it. It may be null. */
  void (*write_back)(void *owner, const void *contents);
} attrrt_buffer_setup;

ATTRRT_API(attrrt_status) attrrt_buffer_create(const attrrt_buffer_setup *setup, attrrt_buffer **buffer);
/* A run of the buffer's bytes as a buffer of its own. Work on parts that do not overlap is independent. */
ATTRRT_API(attrrt_status) attrrt_buffer_part(attrrt_buffer *buffer, size_t offset, size_t bytes, attrrt_buffer **part);
/* The same bytes as a buffer whose address is a multiple of `align` on every device. Without `may_move`, the buffer
 * stays in its storage, and the result gets a copy of its own if it needs one. */
ATTRRT_API(attrrt_status)
attrrt_buffer_aligned(attrrt_buffer *buffer, size_t align, int may_move, attrrt_buffer **aligned);
/* Has each command on the buffer lock a pthread_mutex_t, take the contents from the host and leave them there. It is
 * called before the buffer is used. */
ATTRRT_API(void) attrrt_buffer_set_mutex(attrrt_buffer *buffer, void *mutex);
ATTRRT_API(void) attrrt_buffer_retain(attrrt_buffer *buffer);
ATTRRT_API(void) attrrt_buffer_release(attrrt_buffer *buffer);
ATTRRT_API(void *) attrrt_buffer_owner(attrrt_buffer *buffer);
enum { ATTRRT_NEVER, ATTRRT_IF_WRITTEN, ATTRRT_ALWAYS };
/* Says when to write back. At first it is never. */
ATTRRT_API(void) attrrt_buffer_set_write_back(attrrt_buffer *buffer, int when);
/* Moves the buffer out of the caller's storage, so that this keeps its contents, unless its address is in use. */
ATTRRT_API(attrrt_status) attrrt_buffer_leave_storage(attrrt_buffer *buffer);
/* The buffer's address on the host. In a special class's global pointer it stands for the address on the device. */
ATTRRT_API(void *) attrrt_buffer_address(attrrt_buffer *buffer);
/* Waits until the host may use the buffer. Work that conflicts is held back until `hold` is released. */
ATTRRT_API(attrrt_status) attrrt_buffer_hold(attrrt_buffer *buffer, int access, attrrt_event **hold);

/* ---- Queues ---- */

/* Flags for a queue. Without HANDLED, a wait returns a device's failure instead of leaving it to be taken. */
enum { ATTRRT_IN_ORDER = 1, ATTRRT_PROFILING = 2, ATTRRT_HANDLED = 4 };
/* At most one of these may be among them. */
enum { ATTRRT_LOW_PRIORITY = 8, ATTRRT_NORMAL_PRIORITY = 16, ATTRRT_HIGH_PRIORITY = 32 };

/* `owner` is kept for as long as the queue's errors can be taken. */
ATTRRT_API(attrrt_status)
attrrt_queue_create(const attrrt_device *device, int flags, attrrt_owned owner, attrrt_queue **queue);
/* The same, where queues with one `context` share their device's variables; that of attrrt_queue_create is null.
 * `stream` is null, or points to a CUstream of the device for the queue to use. That stays the caller's, who keeps it
 * until the queue is destroyed and its commands are complete. */
ATTRRT_API(attrrt_status)
attrrt_queue_create_in(const void *context, const attrrt_device *device, int flags, void *const *stream,
                       attrrt_owned owner, attrrt_queue **queue);
/* Does not wait: submitted work goes on, and a host task may still ask the queue for its stream. */
ATTRRT_API(void) attrrt_queue_destroy(attrrt_queue *queue);
ATTRRT_API(attrrt_status) attrrt_queue_wait(attrrt_queue *queue);
/* Whether a wait would have nothing to wait for. */
ATTRRT_API(int) attrrt_queue_is_empty(attrrt_queue *queue);
ATTRRT_API(attrrt_errors *) attrrt_queue_errors(attrrt_queue *queue);
/* Has the queue leave its errors to `context` from its destruction on. That is any value by which to group queues,
 * and what is left to it can be taken with the errors of each queue that joined it. */
ATTRRT_API(void) attrrt_queue_join(attrrt_queue *queue, const void *context);
/* Forgets a context and its variables. If a queue joined it, this first calls `report` with the errors that were left
 * to it. */
ATTRRT_API(void) attrrt_context_end(const void *context, void (*report)(const void *context, attrrt_errors *errors));

/* Removes the oldest asynchronous error and returns it; 0 if there is none. Gives what a host task threw, if it did. */
ATTRRT_API(attrrt_status) attrrt_errors_take(attrrt_errors *errors, attrrt_owned *thrown);
ATTRRT_API(void *) attrrt_errors_owner(attrrt_errors *errors);

/* ---- Commands: what is needed, and at most one action ---- */

ATTRRT_API(attrrt_command *) attrrt_command_begin(attrrt_queue *queue);
ATTRRT_API(void) attrrt_command_discard(attrrt_command *command);
/* Never waits for a hold or a host task. `event` may be null. */
ATTRRT_API(attrrt_status) attrrt_command_submit(attrrt_command *command, attrrt_event **event);

ATTRRT_API(void) attrrt_command_depend(attrrt_command *command, attrrt_event *event);
/* Has the buffer's contents brought to the queue's device or, with `on_host`, to the host. */
ATTRRT_API(attrrt_status)
attrrt_command_require(attrrt_command *command, attrrt_buffer *buffer, int access, int on_host);
/* Keeps something until the command is complete. */
ATTRRT_API(void) attrrt_command_keep(attrrt_command *command, attrrt_owned kept);
ATTRRT_API(void) attrrt_command_set_constant(attrrt_command *command, const char *key, const void *value, size_t bytes);
/* The value that was set, at any alignment, or null. */
ATTRRT_API(const void *) attrrt_command_constant(attrrt_command *command, const char *key);
/* Has the command refuse to launch any kernel but these. */
ATTRRT_API(void) attrrt_command_allow(attrrt_command *command, const attrrt_kernel *const *kernels, size_t count);
/* Reserves memory in each work-group, and returns its offset. */
ATTRRT_API(size_t) attrrt_command_local(attrrt_command *command, size_t bytes, size_t align);
/* Leaves the first `bytes` of that memory to the kernel, and moves what is reserved behind them. It is called before
 * the launch. */
ATTRRT_API(void) attrrt_command_group_scratch(attrrt_command *command, size_t bytes);
/* Gives the address of `bytes` at `offset` in the copy of a variable that the queue's device has in its context. The
 * variable is the host's `object`, of `size` and `align`, whose bytes the copy starts with. */
ATTRRT_API(attrrt_status)
attrrt_command_variable(attrrt_command *command, const void *object, size_t size, size_t align, size_t offset,
                        size_t bytes, void **address);

/* The next three give values for a special class's global pointer, which become device addresses at the launch. */
/* Uninitialised memory for this launch alone, aligned to 128 bytes. */
ATTRRT_API(void *) attrrt_command_scratch(attrrt_command *command, size_t bytes);
/* A uint32_t that is 0 when the kernel starts. The kernel must leave it at 0. */
ATTRRT_API(void *) attrrt_command_counter(attrrt_command *command);
/* A uint64_t that starts at 0, then `capacity` zero bytes. After the kernel, as many of those as the number says are
 * written to standard output, in the encoding of sycl::stream. */
ATTRRT_API(attrrt_status) attrrt_command_text(attrrt_command *command, size_t capacity, void **text);

enum {
  ATTRRT_TASK,     /* One work-item. */
  ATTRRT_RANGE,    /* `size` work-items, grouped as the runtime likes. */
  ATTRRT_ND_RANGE, /* `size` work-items in groups of `group`. */
  ATTRRT_GROUPS    /* `size` groups of `group` work-items, or of the nearest size that the kernel and device allow. */
};

/* An index space. Of each array the first `dimensions` count, and the last of those varies fastest. */
typedef struct attrrt_space {
  int kind;
  int dimensions;
  size_t size[3];
  size_t group[3];
  size_t offset[3];
} attrrt_space;

/* Runs the kernel whose launch function received `symbol`. The arguments' bytes are copied now. */
ATTRRT_API(attrrt_status)
attrrt_command_launch(attrrt_command *command, const char *symbol, const attrrt_space *space,
                      const void *const *arguments, size_t count);

/* `planes` times `rows` runs of `bytes` each. With a `buffer`, which must be required, `address` is a host address in
 * it. */
typedef struct attrrt_region {
  attrrt_buffer *buffer;
  void *address;
  size_t bytes;
  size_t rows, row_pitch;
  size_t planes, plane_pitch;
} attrrt_region;

/* Copies all of `from`, in order, to the start of `to`. */
ATTRRT_API(attrrt_status)
attrrt_command_copy(attrrt_command *command, const attrrt_region *to, const attrrt_region *from);
ATTRRT_API(attrrt_status)
attrrt_command_fill(attrrt_command *command, const attrrt_region *to, const void *pattern, size_t pattern_bytes);
ATTRRT_API(attrrt_status) attrrt_command_prefetch(attrrt_command *command, const void *pointer, size_t bytes);
/* `advice` is 0, or a CUmem_advise value for a CUDA device. */
ATTRRT_API(attrrt_status) attrrt_command_advise(attrrt_command *command, const void *pointer, size_t bytes, int advice);
/* Brings the buffer's contents to the storage that it was made with. */
ATTRRT_API(attrrt_status) attrrt_command_update_host(attrrt_command *command, attrrt_buffer *buffer);
/* Waits for the queue's earlier commands, and has its later ones wait. */
ATTRRT_API(attrrt_status) attrrt_command_barrier(attrrt_command *command);
/* Has the queue's later commands wait for this one's dependencies. */
ATTRRT_API(attrrt_status) attrrt_command_partial_barrier(attrrt_command *command);
/* Calls `run` on a thread of the runtime. It returns what it threw, or nulls. Unless the task uses `native`
 * objects, all of its buffers are brought to the host. */
ATTRRT_API(attrrt_status)
attrrt_command_host_task(attrrt_command *command, attrrt_owned task, attrrt_owned (*run)(void *task), int native);
/* Calls `run` once the dependencies are in the queue's stream, as a rule within the submission. The command is complete
 * when the work that `run` put on that stream is. On the CPU it is a host task. */
ATTRRT_API(attrrt_status)
attrrt_command_native(attrrt_command *command, attrrt_owned task, attrrt_owned (*run)(void *task));

/* ---- Events ---- */

/* The event of a command that went into a graph is RECORDED. It cannot be waited for, and has no times. */
enum { ATTRRT_SUBMITTED, ATTRRT_RUNNING, ATTRRT_COMPLETE, ATTRRT_RECORDED };

ATTRRT_API(void) attrrt_event_retain(attrrt_event *event);
ATTRRT_API(void) attrrt_event_release(attrrt_event *event);
ATTRRT_API(attrrt_status) attrrt_event_wait(attrrt_event *event);
ATTRRT_API(int) attrrt_event_state(attrrt_event *event);
/* When the command reached `state`, in nanoseconds. Waits until it has. */
ATTRRT_API(attrrt_status) attrrt_event_time(attrrt_event *event, int state, uint64_t *time);
/* Gives new references to at most `capacity` of the unfinished events that this one was told to depend on. Returns
 * how many it gave or, if `capacity` is 0, the most that it can give. */
ATTRRT_API(size_t) attrrt_event_dependencies(attrrt_event *event, attrrt_event **events, size_t capacity);
ATTRRT_API(const attrrt_device *) attrrt_event_device(attrrt_event *event);
ATTRRT_API(attrrt_errors *) attrrt_event_errors(attrrt_event *event);
/* Gives the errors of the queue at `index` among the others that the event was told to depend on, directly or not, or
 * null after the last. It is for an event that is complete, and leaves out distant queues that had no errors. */
ATTRRT_API(attrrt_errors *) attrrt_event_dependency_errors(attrrt_event *event, size_t index);

/* ---- Memory pools: USM that commands allocate and free; see docs/graphs.md ---- */

/* Here `context` is that of attrrt_allocate. A pool keeps `threshold` bytes however long they are idle, and holds at
 * most `*most`, unless that is null. With `zeroed`, memory is zero when the pool first lends it. */
ATTRRT_API(attrrt_status)
attrrt_pool_create(const attrrt_device *device, const void *context, int kind, size_t threshold, const size_t *most,
                   int zeroed, attrrt_pool **pool);
/* A pool that lends parts of one of the caller's allocations. */
ATTRRT_API(attrrt_status)
attrrt_pool_within(const void *context, void *memory, size_t bytes, int zeroed, attrrt_pool **pool);
/* A new reference to a pool that lasts until attrrt_context_end. All devices share the one of host memory. */
ATTRRT_API(attrrt_status)
attrrt_pool_default(const attrrt_device *device, const void *context, int kind, attrrt_pool **pool);
ATTRRT_API(void) attrrt_pool_retain(attrrt_pool *pool);
/* Does not wait. The pool ends once its allocations are freed. */
ATTRRT_API(void) attrrt_pool_release(attrrt_pool *pool);
ATTRRT_API(const attrrt_device *) attrrt_pool_device(attrrt_pool *pool);
ATTRRT_API(int) attrrt_pool_kind(attrrt_pool *pool);
ATTRRT_API(size_t) attrrt_pool_threshold(attrrt_pool *pool);
ATTRRT_API(void) attrrt_pool_raise_threshold(attrrt_pool *pool, size_t bytes);
/* How many bytes the pool holds, and how many of those are allocated. */
ATTRRT_API(size_t) attrrt_pool_reserved(attrrt_pool *pool);
ATTRRT_API(size_t) attrrt_pool_used(attrrt_pool *pool);

/* An action. The memory may be used by what follows the command. If there is none, `address` is null and the queue gets
 * an error. In a graph, the memory is the graph's, and a lack of it fails this call. */
ATTRRT_API(attrrt_status)
attrrt_command_allocate(attrrt_command *command, attrrt_pool *pool, const void *context, size_t bytes, void **address);
/* An action. The command must follow every use of the memory. */
ATTRRT_API(attrrt_status) attrrt_command_free(attrrt_command *command, void *address);

/* ---- Graphs: commands that are described once and run many times; see docs/graphs.md ---- */

/* Flags for a graph. Only with the second may its commands use buffers. */
enum { ATTRRT_NO_CYCLE_CHECK = 1, ATTRRT_BUFFERS_OUTLIVE = 2 };

/* `context` is that of attrrt_queue_create_in. `owner` is kept for as long as the graph or one made from it. */
ATTRRT_API(attrrt_graph *)
attrrt_graph_create(const void *context, const attrrt_device *device, int flags, attrrt_owned owner);
ATTRRT_API(void) attrrt_graph_retain(attrrt_graph *graph);
/* The last release ends all recording to the graph. */
ATTRRT_API(void) attrrt_graph_release(attrrt_graph *graph);
ATTRRT_API(void *) attrrt_graph_owner(attrrt_graph *graph);
ATTRRT_API(const attrrt_device *) attrrt_graph_device(attrrt_graph *graph);
ATTRRT_API(uint64_t) attrrt_graph_id(attrrt_graph *graph);

/* From now on, submitting a command to one of the queues adds a node. So it does for any other queue, from its first
 * command that depends on such a command's event. */
ATTRRT_API(attrrt_status) attrrt_graph_begin(attrrt_graph *graph, attrrt_queue *const *queues, size_t count);
ATTRRT_API(attrrt_status) attrrt_graph_end(attrrt_graph *graph, attrrt_queue *const *queues, size_t count);
ATTRRT_API(attrrt_status) attrrt_graph_end_all(attrrt_graph *graph);
/* A new reference to the graph that a queue's commands go into, or null. */
ATTRRT_API(attrrt_graph *) attrrt_queue_graph(attrrt_queue *queue);
/* Gives a queue of the graph's own, whose commands are always added to it, and have no order but that of their
 * dependencies and buffers. They are refused while another queue is recording. */
ATTRRT_API(attrrt_status) attrrt_graph_builder(attrrt_graph *graph, attrrt_queue **queue);
ATTRRT_API(attrrt_status) attrrt_graph_make_edge(attrrt_graph *graph, attrrt_node *from, attrrt_node *to);

enum { ATTRRT_ALL_NODES, ATTRRT_ROOTS, ATTRRT_LEAVES };
/* Gives how many such nodes there are and, if `capacity` is enough, a new reference to each in the order of adding. */
ATTRRT_API(attrrt_status)
attrrt_graph_nodes(attrrt_graph *graph, int which, attrrt_node **nodes, size_t capacity, size_t *count);
/* Writes the graph to a .dot file. */
ATTRRT_API(attrrt_status) attrrt_graph_print(attrrt_graph *graph, const char *path, int verbose);

/* A new reference to the node of a recorded command. `event` may be null, which fails. */
ATTRRT_API(attrrt_status) attrrt_event_node(attrrt_event *event, attrrt_node **node);
ATTRRT_API(void) attrrt_node_retain(attrrt_node *node);
ATTRRT_API(void) attrrt_node_release(attrrt_node *node);
/* A value of oneAPI's node_type. */
ATTRRT_API(int) attrrt_node_type(attrrt_node *node);
/* Like attrrt_graph_nodes, for those that the node follows or, with `later`, those that follow it. */
ATTRRT_API(attrrt_status)
attrrt_node_neighbours(attrrt_node *node, int later, attrrt_node **nodes, size_t capacity, size_t *count);
/* Gives the node's launch another index space of as many dimensions. */
ATTRRT_API(attrrt_status) attrrt_node_set_space(attrrt_node *node, const attrrt_space *space);
ATTRRT_API(void) attrrt_command_depend_on_node(attrrt_command *command, attrrt_node *node);

/* Flags for an executable graph. Only with the second do the events of its runs have times. */
enum { ATTRRT_UPDATABLE = 1, ATTRRT_TIMED = 2 };

ATTRRT_API(attrrt_status) attrrt_graph_finalize(attrrt_graph *graph, int flags, attrrt_executable **executable);
ATTRRT_API(void) attrrt_executable_retain(attrrt_executable *executable);
/* Does not wait: submitted runs go on. */
ATTRRT_API(void) attrrt_executable_release(attrrt_executable *executable);
/* How many bytes the graph's own allocations take. */
ATTRRT_API(size_t) attrrt_executable_memory(attrrt_executable *executable);
/* Has later runs use the present commands of a graph with the same nodes and edges, or of some of its own nodes. */
ATTRRT_API(attrrt_status) attrrt_executable_update(attrrt_executable *executable, attrrt_graph *source);
ATTRRT_API(attrrt_status)
attrrt_executable_update_nodes(attrrt_executable *executable, attrrt_node *const *nodes, size_t count);
/* An action: runs the graph, after its last run. In another graph, it is a sub-graph. */
ATTRRT_API(attrrt_status) attrrt_command_graph(attrrt_command *command, attrrt_executable *executable);

/* A value for kernels' arguments that can be changed. `buffer` is null unless the value is an accessor. */
ATTRRT_API(attrrt_parameter *)
attrrt_parameter_create(const void *value, size_t bytes, attrrt_buffer *buffer, int access);
ATTRRT_API(void) attrrt_parameter_retain(attrrt_parameter *parameter);
ATTRRT_API(void) attrrt_parameter_release(attrrt_parameter *parameter);
ATTRRT_API(void)
attrrt_parameter_set(attrrt_parameter *parameter, const void *value, attrrt_buffer *buffer, int access);
/* The next three are for the commands of a graph's builder. The first two say what the member at `index` of the
 * launch's first argument is; all before it must be named too. A `comparable` value must be found there. */
ATTRRT_API(attrrt_status)
attrrt_command_argument(attrrt_command *command, int index, const void *value, size_t bytes, size_t align,
                        int comparable);
ATTRRT_API(attrrt_status)
attrrt_command_parameter(attrrt_command *command, int index, attrrt_parameter *parameter, size_t align, int comparable);
/* Requires the buffer of a parameter. */
ATTRRT_API(attrrt_status) attrrt_command_require_parameter(attrrt_command *command, attrrt_parameter *parameter);

/* Several commands for one node, of which one is active. */
ATTRRT_API(attrrt_choices *) attrrt_choices_create(attrrt_graph *graph);
ATTRRT_API(void) attrrt_choices_retain(attrrt_choices *choices);
ATTRRT_API(void) attrrt_choices_release(attrrt_choices *choices);
/* Takes what a command of the graph's builder describes. The caller then discards the command. */
ATTRRT_API(attrrt_status) attrrt_choices_add(attrrt_choices *choices, attrrt_command *command);
ATTRRT_API(size_t) attrrt_choices_active(attrrt_choices *choices);
ATTRRT_API(attrrt_status) attrrt_choices_activate(attrrt_choices *choices, size_t index);
/* An action for a command of the graph's builder, once all the choices have been added. */
ATTRRT_API(attrrt_status) attrrt_command_choose(attrrt_command *command, attrrt_choices *choices);

/* ---- The checker ---- */

/* The host's code of a file that is compiled with -fsanitize=sycl calls these. A place is "file:line:column", or null.
 * The first turns the checker on. It gives the start and the size of two runs of addresses, which may change later. */
ATTRRT_API(const size_t *) attrrt_checker_start(void);
/* Says where the program makes this thread's next call into the runtime. */
ATTRRT_API(void) attrrt_checker_place(const char *place);
/* Checks an access within those addresses. `how` has 1 if it reads, 2 if it writes, and 4 if it is atomic or volatile. */
ATTRRT_API(void) attrrt_checker_access(const void *address, size_t bytes, int how, const char *place);

/* ---- Native objects ---- */

/* The CUcontext of a CUDA device. */
ATTRRT_API(attrrt_status) attrrt_native_context(const attrrt_device *device, void **context);
/* A CUstream of a CUDA queue. From now on, the queue's waits and host tasks also wait for what is put on it. */
ATTRRT_API(attrrt_status) attrrt_native_stream(attrrt_queue *queue, void **stream);
/* Where a buffer is that the calling host task or native command required. */
ATTRRT_API(attrrt_status) attrrt_native_memory(attrrt_buffer *buffer, void **address);
/* A CUevent that is complete once `event` is, and lives as long. This first waits for what the host must do for the
 * command. A null `event` is a complete one of the default device. */
ATTRRT_API(attrrt_status) attrrt_native_event(attrrt_event *event, void **native);

/* The device whose primary context is this CUcontext, or that of this CUstream. */
ATTRRT_API(attrrt_status) attrrt_device_of_context(void *context, const attrrt_device **device);
ATTRRT_API(attrrt_status) attrrt_device_of_stream(void *stream, const attrrt_device **device);
/* An event for a CUevent. That stays the caller's, who keeps it while the event is used or a command depends on it. */
ATTRRT_API(attrrt_status) attrrt_event_from_native(const attrrt_device *device, void *native, attrrt_event **event);

#undef ATTRRT_API
#endif
