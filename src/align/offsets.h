/* For the best mutant: what the pairs of letters come to at each offset of B along A.
 *
 * For each letter that B may have, bit planes say what it makes with each letter of A. So a word of
 * a plane, taken from where a letter of B lies, serves 32 offsets at once, and the counts for those
 * offsets are kept a bit at a time too. */
#ifndef BAMSIFT_ALIGN_OFFSETS_H
#define BAMSIFT_ALIGN_OFFSETS_H

#include "align/words.h"

/* A to Z, and then '-'. */
enum { N_RESIDUES = 27 };

/* Each is also its two bits in the planes. */
enum pair_class { CLASS_OTHER, CLASS_SEMI, CLASS_CONSERVATIVE, CLASS_IDENTICAL, N_PAIR_CLASSES };

/* The gains that one change can bring are ranked from 0, the least. */
enum { MOST_RANKS = N_PAIR_CLASSES * N_PAIR_CLASSES, CLASS_PLANES = 2 };

/* Words are dealt out in multiples of this, which suits every vector and warp. */
enum { OFFSET_WORDS = 32, COUNT_BITS = 21 };

struct offset_tally {
    uint32_t counts[N_PAIR_CLASSES - 1]; /* of the classes after CLASS_OTHER */
    uint32_t rank;                       /* the highest of any pair */
};

struct slide {
    const uint8_t *a, *b;
    uint32_t a_length, b_length;
    uint32_t n_ranks;
    uint8_t classes[N_RESIDUES][N_RESIDUES],
        ranks[N_RESIDUES][N_RESIDUES]; /* by letters of B and A */
    uint32_t *planes;                  /* room for slide_planes_size bytes */
    struct offset_tally *tallies;      /* receives one for each offset */
};

SHARED uint32_t slide_offsets(const struct slide *slide)
{
    return slide->a_length - slide->b_length + 1;
}

SHARED uint32_t slide_offset_words(const struct slide *slide)
{
    return (uint32_t)round_up((slide_offsets(slide) + 31) / 32, OFFSET_WORDS);
}

SHARED uint32_t slide_plane_words(const struct slide *slide)
{
    return slide_offset_words(slide) + (uint32_t)round_up(slide->b_length / 32 + 1, OFFSET_WORDS);
}

/* The planes of the ranks follow those of the classes. */
SHARED uint32_t *slide_plane(const struct slide *slide, uint32_t plane, uint32_t letter)
{
    return slide->planes + (size_t)(plane * N_RESIDUES + letter) * slide_plane_words(slide);
}

SHARED uint64_t slide_planes_size(const struct slide *slide)
{
    return sizeof(uint32_t) * (CLASS_PLANES + slide->n_ranks) * N_RESIDUES *
           slide_plane_words(slide);
}

/* Makes WORD_LANES words of every plane, from word `first` on. */
SHARED void make_planes(const struct slide *slide, uint32_t first)
{
    word places[N_RESIDUES]; /* where A has each letter */
    memset(places, 0, sizeof places);
    for (uint32_t i = 0; i < 32 * WORD_LANES && 32 * first + i < slide->a_length; i++)
        WORD_LANE(places[slide->a[32 * first + i]], i / 32) |= 1U << i % 32;
    for (uint32_t b = 0; b < N_RESIDUES; b++) {
        word classes[N_PAIR_CLASSES], ranks[MOST_RANKS];
        memset(classes, 0, sizeof classes);
        memset(ranks, 0, sizeof ranks);
        for (uint32_t a = 0; a < N_RESIDUES; a++) {
            classes[slide->classes[b][a]] |= places[a];
            ranks[slide->ranks[b][a]] |= places[a];
        }
        for (uint32_t p = 0; p < CLASS_PLANES; p++)
            store_word(slide_plane(slide, p, b) + first,
                       classes[1 << p] | classes[CLASS_IDENTICAL]);
        for (uint32_t rank = 0; rank < slide->n_ranks; rank++)
            store_word(slide_plane(slide, CLASS_PLANES + rank, b) + first, ranks[rank]);
    }
}

/* Where one plane begins for a run of offsets, and the step from letter to letter. */
struct plane_view {
    const uint32_t *words;
    size_t stride;
};

SHARED struct plane_view view_plane(const struct slide *slide, uint32_t plane, uint32_t first)
{
    struct plane_view view = {slide_plane(slide, plane, 0) + first, slide_plane_words(slide)};
    return view;
}

/* What the letter at `position` in B makes at each of the offsets. */
SHARED word plane_under(const struct plane_view *view, const uint8_t *b, uint32_t position)
{
    const uint32_t *at = view->words + b[position] * view->stride + position / 32;
    return FUNNEL(load_word(at), load_word(at + 1), position % 32);
}

/* Adds two words to one digit of the counts, and returns the carry. */
SHARED word add_two(word *digit, word a, word b)
{
    word carry = (*digit & (a | b)) | (a & b);
    *digit ^= a ^ b;
    return carry;
}

SHARED void add_from_digit(word *digits, uint32_t lowest, word carry)
{
    UNROLLED
    for (uint32_t i = lowest; i < COUNT_BITS; i++)
        carry = add_two(&digits[i], carry, same_word(0));
}

/* Counts the pairs that have the first class bit, the second, and both. Carries wait for one of
 * their own weight, so that most additions touch only the lowest digits (Harley and Seal). */
SHARED void count_classes(const struct slide *slide, uint32_t first, word (*digits)[COUNT_BITS])
{
    enum { LOW_DIGITS = 5, N_COUNTS = N_PAIR_CLASSES - 1 };
    struct plane_view low = view_plane(slide, 0, first), high = view_plane(slide, 1, first);
    const uint8_t *b = slide->b;
    uint32_t whole = slide->b_length / 32 * 32;
    for (uint32_t start = 0; start < whole; start += 32) {
        word waiting[N_COUNTS][LOW_DIGITS];
        UNROLLED
        for (uint32_t i = 0; i < 32; i++) {
            word bits[] = {plane_under(&low, b + start, i), plane_under(&high, b + start, i)};
            UNROLLED
            for (uint32_t c = 0; c < N_COUNTS; c++) {
                word carry = c < CLASS_PLANES ? bits[c % CLASS_PLANES] : bits[0] & bits[1];
                uint32_t carried = i & ~(i + 1); /* the digits that have one waiting */
                UNROLLED
                for (uint32_t digit = 0; digit < LOW_DIGITS; digit++) {
                    if (carried >> digit & 1)
                        carry = add_two(&digits[c][digit], waiting[c][digit], carry);
                    else if (carried + 1 == 1U << digit)
                        waiting[c][digit] = carry;
                }
                if (i == 31)
                    add_from_digit(digits[c], LOW_DIGITS, carry);
            }
        }
        low.words++;
        high.words++;
    }
    for (uint32_t i = 0; i < slide->b_length % 32; i++) {
        word bits[] = {plane_under(&low, b + whole, i), plane_under(&high, b + whole, i)};
        add_from_digit(digits[0], 0, bits[0]);
        add_from_digit(digits[1], 0, bits[1]);
        add_from_digit(digits[2], 0, bits[0] & bits[1]);
    }
}

SHARED bool all_ones(word bits)
{
    uint32_t all = UINT32_MAX;
    for (uint32_t lane = 0; lane < WORD_LANES; lane++)
        all &= WORD_LANE(bits, lane);
    return all == UINT32_MAX;
}

/* Ranks are sought from the highest down, and only until every offset has one. */
SHARED void find_ranks(const struct slide *slide, uint32_t first, word *digits)
{
    word found;
    for (uint32_t lane = 0; lane < WORD_LANES; lane++) {
        int64_t wanted = clamp_i64((int64_t)slide_offsets(slide) - 32 * (first + lane), 0, 32);
        WORD_LANE(found, lane) = (uint32_t)(UINT64_MAX << wanted);
    }
    for (uint32_t rank = slide->n_ranks - 1; rank > 0; rank--) {
        struct plane_view view = view_plane(slide, CLASS_PLANES + rank, first);
        word before = found;
        for (uint32_t i = 0; i < slide->b_length && (i % 32 || !all_ones(found)); i++)
            found |= plane_under(&view, slide->b, i);
        UNROLLED
        for (uint32_t digit = 0; 1U << digit < MOST_RANKS; digit++)
            digits[digit] |= (found ^ before) & same_word(0 - (rank >> digit & 1));
    }
}

/* Tallies the 32 * WORD_LANES offsets from word `first` on. */
SHARED void tally_offsets(const struct slide *slide, uint32_t first)
{
    word digits[N_PAIR_CLASSES][COUNT_BITS]; /* of three counts and the rank */
    memset(digits, 0, sizeof digits);
    count_classes(slide, first, digits);
    find_ranks(slide, first, digits[N_PAIR_CLASSES - 1]);
    for (uint32_t bit = 0; bit < 32; bit++) {
        word values[N_PAIR_CLASSES];
        UNROLLED
        for (uint32_t c = 0; c < N_PAIR_CLASSES; c++) {
            values[c] = same_word(0);
            UNROLLED
            for (uint32_t digit = 0; digit < COUNT_BITS; digit++)
                values[c] |= (digits[c][digit] >> bit & 1) << digit;
        }
        for (uint32_t lane = 0; lane < WORD_LANES; lane++) {
            uint32_t offset = 32 * (first + lane) + bit, both = WORD_LANE(values[2], lane);
            struct offset_tally tally = {
                {WORD_LANE(values[0], lane) - both, WORD_LANE(values[1], lane) - both, both},
                WORD_LANE(values[3], lane)};
            if (offset < slide_offsets(slide))
                slide->tallies[offset] = tally;
        }
    }
}

#endif
