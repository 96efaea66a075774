/* SPECK128's rounds and key schedule. A round takes 67 cycles, and the loop 3 for every two. */
#include "target.h"
#if PRISEC_AVR

#define Y_WORD r18, r19, r20, r21, r22, r23, r24, r25

.macro rotate_y_by_one
    lsl r18
    each rol, r19, r20, r21, r22, r23, r24, r25
    adc r18, r1
.endm

/* One byte of x = (x >>> 8) + y ^ key. Loading the key a register lower does the rotation. */
.macro mix to, from, y, add=adc
    \add \from, \y
    ld \to, Z+
    eor \to, \from
.endm

/* x's lowest byte is in `low` before, and in `new_low` after. The rest of x is in X_REST. */
#define X_REST r5, r6, r7, r8, r9, r10, r11
.macro round low, new_low
    mix \new_low, r5, r18, add
    mix r5, r6, r19
    mix r6, r7, r20
    mix r7, r8, r21
    mix r8, r9, r22
    mix r9, r10, r23
    mix r10, r11, r24
    mix r11, \low, r25
    .rept 3
        rotate_y_by_one
    .endr
    add_x_to_y \new_low, X_REST
.endm

.macro add_x_to_y x0, x1, x2, x3, x4, x5, x6, x7
    eor r18, \x0
    eor r19, \x1
    eor r20, \x2
    eor r21, \x3
    eor r22, \x4
    eor r23, \x5
    eor r24, \x6
    eor r25, \x7
.endm

/* The three functions for C come here with the job in r20 and r21, and the rest of their code in Z. That code
 * finds the job in Y, the end of its round keys in r2 and r3, and T set for an odd number of rounds. It may spoil r5 to
 * r13. */
function prisec_speck_enter
    each push, r2, r3, X_REST, r12, r13, r28, r29
    movw r28, r20
    ldd r18, Y+JOB_ROUNDS
    bst r18, 0
    ldi r19, 8
    mul r18, r19
    load_field r2, r3, JOB_ROUND_KEYS
    add r2, r0
    adc r3, r1
    clr r1
    through_z call
    each pop, r29, r28, r13, r12, r11, r10, r9, r8, r7, r6, r5, r3, r2
    ret

.macro enter code
    ldi r30, lo8(gs(\code))
    ldi r31, hi8(gs(\code))
    far jmp, prisec_speck_enter
.endm

/* void prisec_speck_ccm(prisec_job *job)
 * Enters once for a whole message, so that CCM can call the bare rounds for each block. */
function prisec_speck_ccm
    movw r20, r24
    enter prisec_ccm

/* void prisec_speck_rounds(uint8_t *out, const uint8_t *in, prisec_job *job) */
function prisec_speck_rounds
    enter prisec_speck_bare_rounds

odd:
    mov r27, r26                /* an odd count starts half-way */
    rjmp 2f
    .global prisec_speck_bare_rounds
prisec_speck_bare_rounds:
    movw r12, r24
    movw r30, r22
    load Z, Y_WORD, r26, X_REST /* r26 and r27 take turns at x's lowest byte */
    load_field r30, r31, JOB_ROUND_KEYS
    brts odd
1:  round r26, r27
2:  round r27, r26
    cpse r30, r2
    rjmp 1b
    cpse r31, r3
    rjmp 1b
    movw r30, r12
    store Z, Y_WORD, r26, X_REST
    ret

/* void prisec_speck_keys(uint8_t *round_keys, schedule *from, const prisec_job *job), for the job's number of rounds.
 * A step is a round of the cipher: y is the round key, x a word of the ring, and the key the round's number. */
function prisec_speck_keys
    enter 1f
1:  ldd r13, Y+JOB_ROUNDS
    movw r26, r24
    movw r28, r22
    movw r30, r22
    load Z, Y_WORD
1:  store X, Y_WORD
    ldd r0, Y+33                /* Z = the ring's next word; step `next` on, and wrap it at `end` */
    ldi r30, 8
    mov r5, r0
    add r5, r30
    ldd r31, Y+34
    cpse r5, r31
    mov r30, r5
    std Y+33, r30
    movw r30, r28
    add r30, r0
    adc r31, r1
    load Z, r12, X_REST
    add r5, r18
    adc r6, r19
    adc r7, r20
    adc r8, r21
    adc r9, r22
    adc r10, r23
    adc r11, r24
    adc r12, r25
    ldd r0, Y+32
    eor r5, r0
    inc r0
    std Y+32, r0
    sbiw r30, 8
    store Z, X_REST, r12
    ldi r30, 3
2:  rotate_y_by_one
    dec r30
    brne 2b
    add_x_to_y X_REST, r12
    dec r13
    cpse r13, r1
    rjmp 1b
    store Y, Y_WORD
    ret

#endif
