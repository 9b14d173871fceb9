#include "writer.h"

#include "allocate.h"
#include "blocks.h"
#include "chunk.h"
#include "files.h"

#include <pthread.h>

/* Chunks in flight for each thread, so that one slow chunk does not hold the other threads up. */
enum { BUFFERS_PER_THREAD = 3 };

struct buffer {
    kstring_t blocks;
    bool ready;
};

/* Chunk c uses buffer c % n_buffers, once the chunk before it in that buffer is written. */
struct queue {
    const struct simulation *simulation;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct buffer *buffers;
    int n_buffers;
    int64_t n_chunks, n_claimed, n_written;
};

/* Returns -1 when none is left. */
static int64_t claim_chunk(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    int64_t chunk = queue->n_claimed < queue->n_chunks ? queue->n_claimed++ : -1;
    while (chunk >= queue->n_written + queue->n_buffers)
        pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return chunk;
}

static void *make_chunks(void *argument)
{
    struct queue *queue = argument;
    const struct options *options = &queue->simulation->options;
    struct bam_encoder encoder = {queue->simulation, new_read(options->profile),
                                  new_read(options->profile)};
    struct libdeflate_compressor *compressor = new_compressor(options->level);
    kstring_t records = KS_INITIALIZE;

    for (int64_t chunk; (chunk = claim_chunk(queue)) >= 0;) {
        struct buffer *buffer = &queue->buffers[chunk % queue->n_buffers];
        append_chunk(&encoder, chunk, ks_clear(&records));
        if (options->span_blocks)
            compress_bytes(compressor, records.s, records.l, ks_clear(&buffer->blocks));
        else
            compress_records(compressor, &records, ks_clear(&buffer->blocks));

        pthread_mutex_lock(&queue->lock);
        buffer->ready = true;
        pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
    }
    ks_free(&records);
    libdeflate_free_compressor(compressor);
    free_read(&encoder.read);
    free_read(&encoder.mate);
    return NULL;
}

static void write_chunks(struct queue *queue, struct file file)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->n_written < queue->n_chunks) {
        struct buffer *buffer = &queue->buffers[queue->n_written % queue->n_buffers];
        while (!buffer->ready)
            pthread_cond_wait(&queue->changed, &queue->lock);
        pthread_mutex_unlock(&queue->lock);

        write_file(file, buffer->blocks.s, buffer->blocks.l);

        pthread_mutex_lock(&queue->lock);
        buffer->ready = false;
        queue->n_written++;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
}

static void write_records(const struct simulation *simulation, struct file file)
{
    int n_threads = simulation->options.n_threads;
    struct queue queue = {
        .simulation = simulation,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .n_buffers = n_threads * BUFFERS_PER_THREAD,
        .n_chunks = count_chunks(&simulation->options),
    };
    queue.buffers = must_have(calloc(queue.n_buffers, sizeof *queue.buffers));
    pthread_t *threads = must_have(calloc(n_threads, sizeof *threads));

    for (int i = 0; i < n_threads; i++) {
        int error = pthread_create(&threads[i], NULL, make_chunks, &queue);
        if (error)
            errx(EXIT_FAILURE, "cannot start a thread: %s", strerror(error));
    }
    write_chunks(&queue, file);
    for (int i = 0; i < n_threads; i++)
        pthread_join(threads[i], NULL);

    for (int i = 0; i < queue.n_buffers; i++)
        ks_free(&queue.buffers[i].blocks);
    free(queue.buffers);
    free(threads);
}

void write_bam(const struct simulation *simulation)
{
    struct file file = create_file(simulation->options.output_path);
    kstring_t header = KS_INITIALIZE, blocks = KS_INITIALIZE;
    struct libdeflate_compressor *compressor = new_compressor(simulation->options.level);
    append_header(simulation, &header);
    compress_bytes(compressor, header.s, header.l, &blocks);
    write_file(file, blocks.s, blocks.l);

    write_records(simulation, file);

    append_end_marker(ks_clear(&blocks));
    write_file(file, blocks.s, blocks.l);
    close_file(file);
    libdeflate_free_compressor(compressor);
    ks_free(&header);
    ks_free(&blocks);
}
