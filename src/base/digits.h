/* Numbers as decimal text, where printf would take longer than the work that it reports. */
#ifndef BAMSIFT_BASE_DIGITS_H
#define BAMSIFT_BASE_DIGITS_H

#include "base/portable.h"

/* Writes the digits so that they end just before `end`, and returns the first. */
SHARED char *prepend_digits(char *end, uint64_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

/* These two return the end of what they write. */

SHARED char *put_digits(char *to, uint64_t number)
{
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        to++;
    prepend_digits(++to, number);
    return to;
}

SHARED char *put_number(char *to, uint64_t number, char after)
{
    to = put_digits(to, number);
    *to = after;
    return to + 1;
}

#endif
