/* size_t prisec_match(const char *filter, const char *topic), which does what topic.c does. X is in the filter and Z in
 * the topic; r24 is the character that is wanted, and r25 the one that was found. */
#include "../crypto/target.h"
#if PRISEC_AVR

function prisec_match
    movw r26, r24
    movw r30, r22
next:
    ld r25, Z+
found:
    ld r24, X+
    cp r24, r25
    brne 1f
    cpi r24, '+'+1              /* most characters come after NUL, # and + */
    brsh next
1:  cpi r24, '+'
    breq one_level
    cpi r24, '#'
    breq all_levels
    cp r24, r25
    brne differ
    tst r24
    brne next
    movw r24, r30               /* both have ended */
    sec
    sbc r24, r22
    sbc r25, r23
    cpi r24, lo8(LONGEST_TOPIC+1)
    ldi r22, hi8(LONGEST_TOPIC+1)
    cpc r25, r22
    brsh no_match
    ret

differ:
    cpi r24, '/'                /* "a/#" matches "a" */
    cpc r25, r1
    brne no_match
    ld r24, X
    cpi r24, '#'
    breq found
no_match:
    clr r24
    clr r25
    ret

one_level:
    ldi r24, '/'
    rjmp 2f
all_levels:
    clr r24
    rjmp 2f
1:  ld r25, Z+
2:  cpi r25, '/'+1
    brsh 1b
    tst r25
    breq found
    cp r25, r24
    breq found
    cpi r25, '#'                /* a wildcard in the topic matches nothing */
    breq no_match
    cpi r25, '+'
    brne 1b
    rjmp no_match

#endif
