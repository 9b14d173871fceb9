/* The HTML report: the descriptions and gates as JSON, with the script that draws them. */
#ifndef BAMSIFT_REPORT_PAGE_H
#define BAMSIFT_REPORT_PAGE_H

#include "report/findings.h"

report_writer write_page;

#endif
