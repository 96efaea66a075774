/* The loops that every suite shares. */
#include "target.h"
#if PRISEC_AVR

/* void prisec_wipe(void *secret, size_t length) */
function prisec_wipe
    movw r26, r24
    lsr r23
    ror r22
    brcc 2f
    rjmp 3f
1:  st X+, r1
3:  st X+, r1
2:  subi r22, 1
    sbci r23, 0
    brcc 1b
    ret

/* void prisec_xor(uint8_t *into, const uint8_t *from, uint8_t count) */
function prisec_xor
    movw r26, r24
    movw r30, r22
    lsr r20
    brcc 1f
    inc r20
    rjmp 2f
1:  ld r24, X
    ld r25, Z+
    eor r24, r25
    st X+, r24
2:  ld r24, X
    ld r25, Z+
    eor r24, r25
    st X+, r24
    dec r20
    brne 1b
    ret

/* uint8_t prisec_differ(const uint8_t *a, const uint8_t *b, uint8_t count) */
function prisec_differ
    movw r26, r24
    movw r30, r22
    clr r24
1:  ld r0, X+
    ld r25, Z+
    eor r0, r25
    or r24, r0
    dec r20
    brne 1b
    ret

#endif
