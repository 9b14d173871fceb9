/* Parsers for the values of options. The comment by each gives the type of its field. */
#ifndef BAMSIFT_CLI_VALUES_H
#define BAMSIFT_CLI_VALUES_H

#include "cli/options.h"

value_parser set_true;            /* bool */
value_parser set_nothing;         /* for options that samtools also ignores */
value_parser set_text;            /* const char * */
value_parser set_text_once;       /* the same, where a repeat would seem to add */
value_parser parse_count;         /* uint32_t, up to INT32_MAX */
value_parser parse_flags;         /* uint32_t; repeats are ORed */
value_parser parse_fraction;      /* struct fraction, 0 to 1 or a percentage */
value_parser parse_quality;       /* struct fraction */
value_parser parse_amount;        /* struct amount */
value_parser parse_size;          /* uint64_t */
value_parser parse_level;         /* int */
value_parser parse_threads;       /* int, one more than the value */
value_parser parse_scoring;       /* struct scoring */
value_parser parse_device;        /* struct plan */
value_parser parse_format;        /* htsFormat */
value_parser parse_format_option; /* htsFormat */
value_parser choose_bam;          /* htsFormat */
value_parser choose_cram;         /* htsFormat */

CHECKED int parse_number(const char *text, int64_t least, int64_t most, int64_t *value,
                         struct error *error);
/* Sets `index` to that of `text` among `count` words, whatever its case. */
CHECKED int parse_word(const char *text, const char *const *words, int count, int *index,
                       struct error *error);

#endif
