/* A queue of a back end, and the buffers that it works on. On the CPU a buffer's two sides are the
 * same memory, and moving it costs nothing.
 *
 * Whatever returns memory here returns NULL on failure, which device_wait then reports; until then
 * the pointer may go to the queue, but must not be used on the host. */
#ifndef BAMSIFT_STAGE_DEVICE_H
#define BAMSIFT_STAGE_DEVICE_H

#include "stage/backend.h"

struct buffer {
    void *data, *staging;
    size_t capacity, staging_capacity;
    bool listed;
    struct buffer *next;
};

struct device {
    const struct backend *backend;
    struct queue *queue;
    struct buffer *buffers;
};

CHECKED int device_open(struct device *device, const struct backend *backend, struct team *team,
                        struct error *error);
/* Also releases its buffers. */
void device_close(struct device *device);
CHECKED int device_wait(struct device *device, struct error *error);

void device_run(struct device *device, enum pass pass, const struct work *work, uint32_t count);
void device_copy(struct device *device, void *to, const void *from, size_t size);

/* Room for `size` bytes in the back end's memory, the first `kept` of them as they were. */
void *buffer_grow(struct device *device, struct buffer *buffer, size_t size, size_t kept);
void *buffer_reserve(struct device *device, struct buffer *buffer, size_t size);
void *buffer_cleared(struct device *device, struct buffer *buffer, size_t size);

/* The host's side, to be filled and sent. */
void *buffer_stage(struct device *device, struct buffer *buffer, size_t size);
void *buffer_send(struct device *device, struct buffer *buffer, size_t size);
/* The host's side, which is up to date after device_wait. */
void *buffer_fetch(struct device *device, struct buffer *buffer, size_t size);

/* Read-only host memory as the back end can reach it. `host` outlives the buffer; NULL gives NULL.
 */
const void *buffer_share(struct device *device, struct buffer *buffer, const void *host,
                         size_t size);
/* A batch of `size` bytes as the host can reach it, after device_wait. The buffers hold any copy.
 */
struct batch batch_on_host(struct device *device, const struct batch *batch, size_t size,
                           struct buffer *records, struct buffer *offsets);

#endif
