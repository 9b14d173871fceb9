/* htslib gives the causes of its failures only to stderr. They are kept back here for our one line,
 * and its warnings are passed on. */
#ifndef BAMSIFT_BASE_HTSLIB_ERRORS_H
#define BAMSIFT_BASE_HTSLIB_ERRORS_H

/* Call once, before any thread starts. */
void catch_htslib_errors(void);

/* Why an htslib call has just failed: the error that it logged, or else errno's text. */
const char *htslib_cause(void);
/* For a thread whose failures may be got round, so that no other takes one for its own cause. */
void keep_htslib_errors_to_thread(void);

#endif
