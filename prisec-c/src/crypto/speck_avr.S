/* SPECK128's rounds and key schedule. A round takes 67 cycles, and the loop 3 for every two. */
#include "target.h"
#if PRISEC_AVR

#define Y_WORD r18, r19, r20, r21, r22, r23, r24, r25

/* Rotates Y_WORD left by three bits. */
.macro rotate_y
    .rept 3
        lsl r18
        each rol, r19, r20, r21, r22, r23, r24, r25
        adc r18, r1
    .endr
.endm

/* One byte of x = (x >>> 8) + y ^ key. Loading the key a register lower does the rotation. */
.macro mix to, from, y, add=adc
    \add \from, \y
    ld \to, Z+
    eor \to, \from
.endm

/* x's lowest byte is in `low` before, and in `new_low` after. The rest of x is in r11 to r17. */
.macro round low, new_low
    mix \new_low, r11, r18, add
    mix r11, r12, r19
    mix r12, r13, r20
    mix r13, r14, r21
    mix r14, r15, r22
    mix r15, r16, r23
    mix r16, r17, r24
    mix r17, \low, r25
    rotate_y
    add_x_to_y \new_low
.endm

.macro add_x_to_y low
    eor r18, \low
    eor r19, r11
    eor r20, r12
    eor r21, r13
    eor r22, r14
    eor r23, r15
    eor r24, r16
    eor r25, r17
.endm

/* void prisec_speck_rounds(uint8_t *out, const uint8_t *in, prisec_job *job) */
function prisec_speck_rounds
    each push, r11, r12, r13, r14, r15, r16, r17, r24, r25
    movw r26, r22
    movw r30, r20
    ldd r18, Z+JOB_ROUNDS
    ld r19, Z
    ldd r31, Z+JOB_ROUND_KEYS+1
    mov r30, r19
    ldi r19, 8
    mul r18, r19
    add r0, r30                 /* the rounds end when Z's low byte is r0, */
    dec r18
    bst r18, 5                  /* or with over 32 of them, the second time that it is */
    lsr r18
    load X, Y_WORD
    ld r1, X+
    load X, r11, r12, r13, r14, r15, r16, r17
    mov r26, r1                 /* r26 and r27 take turns at x's lowest byte */
    mov r27, r1
    clr r1
    brcs 1f
    rjmp 2f                     /* an odd count starts half-way */
1:  round r26, r27
2:  round r27, r26
    cpse r30, r0
    rjmp 1b
    brtc 3f
    clt
    rjmp 1b
3:  each pop, r31, r30
    store Z, Y_WORD, r26, r11, r12, r13, r14, r15, r16, r17
    each pop, r17, r16, r15, r14, r13, r12, r11
    ret

/* void prisec_speck_keys(uint8_t *round_keys, schedule *from, uint8_t count)
 * A step is a round of the cipher: y is the round key, x a word of the ring, and the key the round's number. */
function prisec_speck_keys
    each push, r10, r11, r12, r13, r14, r15, r16, r17, r28, r29
    movw r26, r24
    movw r28, r22
    mov r0, r20
    movw r30, r22
    load Z, Y_WORD
1:  store X, Y_WORD
    ldd r10, Y+33               /* Z = the ring's next word; step `next` on, and wrap it at `end` */
    movw r30, r28
    add r30, r10
    adc r31, r1
    ldi r16, 8
    add r10, r16
    ldd r17, Y+34
    cpse r10, r17
    mov r16, r10
    std Y+33, r16
    load Z, r17, r10, r11, r12, r13, r14, r15, r16
    add r10, r18
    adc r11, r19
    adc r12, r20
    adc r13, r21
    adc r14, r22
    adc r15, r23
    adc r16, r24
    adc r17, r25
    ldd r1, Y+32
    eor r10, r1
    inc r1
    std Y+32, r1
    clr r1
    sbiw r30, 8
    store Z, r10, r11, r12, r13, r14, r15, r16, r17
    rotate_y
    add_x_to_y r10
    dec r0
    breq 2f
    rjmp 1b
2:  store Y, Y_WORD
    each pop, r29, r28, r17, r16, r15, r14, r13, r12, r11, r10
    ret

#endif
