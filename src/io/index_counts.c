#include "io/index_counts.h"

#include <htslib/bgzf.h>
#include <htslib/kstring.h>

#include "base/portable.h"

enum { CHUNK_SIZE = 16, BAI_COUNTS_BIN = 37450, READ_SIZE = 1 << 16 };

static uint32_t take_u32(uint8_t **at)
{
    *at += 4;
    return load_u32(*at - 4);
}

static void add_u64(uint8_t *at, uint64_t amount)
{
    amount += load_u64(at);
    memcpy(at, &amount, sizeof amount);
}

/* A contig's counts are the second chunk of a bin that is numbered past the real ones. */
static void add_counts(uint8_t *at, bool csi, const struct record_counts *added)
{
    uint64_t counts_bin = BAI_COUNTS_BIN;
    at += 4;
    if (csi) {
        counts_bin = (((uint64_t)8 << 3 * load_u32(at + 4)) - 1) / 7 + 1;
        at += 12 + load_u32(at + 8);
    }
    for (uint32_t contig = 0, n_contigs = take_u32(&at); contig < n_contigs; contig++) {
        for (uint32_t n_bins = take_u32(&at); n_bins > 0; n_bins--) {
            uint32_t bin = take_u32(&at);
            at += csi ? sizeof(uint64_t) : 0;
            size_t n_chunks = take_u32(&at);
            if (bin == counts_bin) {
                add_u64(at + CHUNK_SIZE, added[contig + 1].mapped);
                add_u64(at + CHUNK_SIZE + sizeof(uint64_t), added[contig + 1].unmapped);
            }
            at += n_chunks * CHUNK_SIZE;
        }
        size_t n_windows = csi ? 0 : take_u32(&at);
        at += n_windows * sizeof(uint64_t);
    }
    add_u64(at, added[0].mapped + added[0].unmapped);
}

static int read_whole(const char *path, kstring_t *bytes)
{
    BGZF *file = bgzf_open(path, "r");
    ssize_t got = file ? 1 : -1;
    while (got > 0) {
        got =
            ks_expand(bytes, READ_SIZE) < 0 ? -1 : bgzf_read(file, bytes->s + bytes->l, READ_SIZE);
        bytes->l += (size_t)MAX_OF(got, 0);
    }
    return (file && bgzf_close(file)) || got < 0 ? -1 : 0;
}

int add_index_counts(const char *path, const struct record_counts *added)
{
    kstring_t bytes = KS_INITIALIZE;
    bool failed = read_whole(path, &bytes);
    if (!failed) {
        bool csi = bytes.s[0] == 'C';
        add_counts((uint8_t *)bytes.s, csi, added);
        BGZF *file = bgzf_open(path, csi ? "w" : "wu");
        failed = !file || bgzf_write(file, bytes.s, bytes.l) < 0;
        failed |= file && bgzf_close(file);
    }
    ks_free(&bytes);
    return failed ? -1 : 0;
}
