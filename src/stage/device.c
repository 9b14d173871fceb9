#include "stage/device.h"

int device_open(struct device *device, const struct backend *backend, struct team *team,
                struct error *error)
{
    *device = (struct device){.backend = backend, .queue = backend->queue_new(team)};
    return device->queue ? device_wait(device, error) : fail_memory(error);
}

static void release_staging(struct device *device, struct buffer *buffer)
{
    if (buffer->staging)
        device->backend->release_staging(device->queue, buffer->staging, buffer->staging_capacity);
    buffer->staging = NULL;
    buffer->staging_capacity = 0;
}

static void buffer_release(struct device *device, struct buffer *buffer)
{
    if (buffer->data)
        device->backend->release(device->queue, buffer->data, buffer->capacity);
    buffer->data = NULL;
    buffer->capacity = 0;
    release_staging(device, buffer);
}

void device_close(struct device *device)
{
    if (!device->queue)
        return;
    for (struct buffer *buffer = device->buffers; buffer; buffer = buffer->next) {
        buffer_release(device, buffer);
        buffer->listed = false;
    }
    device->backend->queue_free(device->queue);
    *device = (struct device){0};
}

int device_wait(struct device *device, struct error *error)
{
    return device->backend->wait(device->queue, error);
}

void device_run(struct device *device, enum pass pass, const struct work *work, uint32_t count)
{
    if (count)
        device->backend->run(device->queue, pass, work, count);
}

void device_copy(struct device *device, void *to, const void *from, size_t size)
{
    if (size)
        device->backend->copy(device->queue, to, from, size);
}

/* Batches vary a little, and allocating again is slow on a GPU. */
static size_t with_slack(size_t size)
{
    enum { MOST_SLACK = 64 << 20 };
    return size + MIN_OF(size / 8, MOST_SLACK) + BUFFER_PADDING;
}

static void list_buffer(struct device *device, struct buffer *buffer)
{
    if (buffer->listed)
        return;
    buffer->listed = true;
    buffer->next = device->buffers;
    device->buffers = buffer;
}

void *buffer_grow(struct device *device, struct buffer *buffer, size_t size, size_t kept)
{
    if (size + BUFFER_PADDING <= buffer->capacity)
        return buffer->data;
    list_buffer(device, buffer);
    void *data = device->backend->allocate(device->queue, with_slack(size));
    device_copy(device, data, buffer->data, kept);
    if (buffer->data)
        device->backend->release(device->queue, buffer->data, buffer->capacity);
    buffer->capacity = data ? with_slack(size) : 0;
    return buffer->data = data;
}

void *buffer_reserve(struct device *device, struct buffer *buffer, size_t size)
{
    return buffer_grow(device, buffer, size, 0);
}

void *buffer_cleared(struct device *device, struct buffer *buffer, size_t size)
{
    device->backend->clear(device->queue, buffer_reserve(device, buffer, size), size);
    return buffer->data;
}

void *buffer_stage(struct device *device, struct buffer *buffer, size_t size)
{
    if (device->backend->on_host)
        return buffer_reserve(device, buffer, size);
    if (size + BUFFER_PADDING > buffer->staging_capacity) {
        list_buffer(device, buffer);
        release_staging(device, buffer);
        buffer->staging = device->backend->allocate_staging(device->queue, with_slack(size));
        buffer->staging_capacity = buffer->staging ? with_slack(size) : 0;
    }
    return buffer->staging;
}

void *buffer_send(struct device *device, struct buffer *buffer, size_t size)
{
    if (!device->backend->on_host)
        device_copy(device, buffer_reserve(device, buffer, buffer->staging_capacity),
                    buffer->staging, size);
    return buffer->data;
}

void *buffer_fetch(struct device *device, struct buffer *buffer, size_t size)
{
    if (device->backend->on_host)
        return buffer->data;
    device_copy(device, buffer_stage(device, buffer, size), buffer->data, size);
    return buffer->staging;
}

const void *buffer_share(struct device *device, struct buffer *buffer, const void *host,
                         size_t size)
{
    if (device->backend->on_host || !host)
        return host;
    device_copy(device, buffer_reserve(device, buffer, size), host, size);
    return buffer->data;
}

struct batch batch_on_host(struct device *device, const struct batch *batch, size_t size,
                           struct buffer *records, struct buffer *offsets)
{
    if (device->backend->on_host)
        return *batch;
    size_t offsets_size = batch->count * sizeof *batch->offsets;
    struct batch copy = {buffer_stage(device, records, size),
                         buffer_stage(device, offsets, offsets_size), batch->count};
    device_copy(device, copy.bytes, batch->bytes, size);
    device_copy(device, copy.offsets, batch->offsets, offsets_size);
    return copy;
}
