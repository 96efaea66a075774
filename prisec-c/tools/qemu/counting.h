/* The marks that count.c watches for. Firmware prints one line for each report, which says what was counted. */
#ifndef PRISEC_COUNTING_H
#define PRISEC_COUNTING_H

void start_counting(void);
void stop_counting(void);
void report_count(void);

#endif
