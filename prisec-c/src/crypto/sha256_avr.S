/* SHA-256's compression, written for size. Y is the prisec_sha256, Z the next constant, and r16 each routine's argument.
 * The working variables lie from h to a with the block after them, so one move by a word ends a round for both. */
#include "target.h"
#if PRISEC_AVR

#define CHOICE 2
#define MAJORITY 6
#define VAR_H 10
#define VAR_G 14
#define VAR_F 18
#define VAR_E 22
#define VAR_D 26
#define VAR_C 30
#define VAR_B 34
#define VAR_A 38
#define W(i) (42 + 4 * (i))
#define STATE W(16)

#define SUM r12, r13, r14, r15
#define MIX r18, r19, r20, r21
#define WORD r22, r23, r24, r25

.macro with argument, routine
    ldi r16, \argument
    rcall \routine
.endm

/* void prisec_sha256_compress(prisec_sha256 *hash, const uint32_t *constants) */
function prisec_sha256_compress
    each push, SUM, r16, r17, r28, r29
    movw r28, r24
    movw r30, r22
    with STATE, point
    ldi r17, 32
1:  ld r0, X+
    std Y+VAR_H, r0
    adiw r28, 1
    dec r17
    brne 1b
    sbiw r28, 32

    ldi r17, 64
round:
    ldi r16, 4
1:  ldd r18, Y+VAR_E
    ldd r19, Y+VAR_F
    ldd r20, Y+VAR_G
    eor r19, r20
    and r18, r19
    eor r18, r20
    std Y+CHOICE, r18
    ldd r18, Y+VAR_A
    ldd r19, Y+VAR_C
    ldd r20, Y+VAR_B
    eor r18, r20
    eor r19, r20
    and r18, r19
    eor r18, r20
    std Y+MAJORITY, r18
    adiw r28, 1
    dec r16
    brne 1b
    sbiw r28, 4

    .irp register, SUM
        lpm \register, Z+
    .endr
    with W(0), fetch_and_add
    with VAR_H, fetch_and_add
    with CHOICE, fetch_and_add
    with VAR_E, fetch
    with 14, rotate_and_xor
    with 5, rotate_and_xor
    with 6, rotate_and_add
    with VAR_H, put_sum
    with VAR_D, fetch_and_add
    with VAR_D, put_sum

    with VAR_H, begin_sum
    with MAJORITY, fetch_and_add
    with VAR_A, fetch
    with 9, rotate_and_xor
    with 11, rotate_and_xor
    with 2, rotate_and_add
    with CHOICE, put_sum        /* the next a waits here */

    with W(0), begin_sum
    with W(9), fetch_and_add
    with W(1), fetch
    with 11, rotate_and_xor
    with 7, rotate
    with 3, shift_and_add
    with W(14), fetch
    with 2, rotate_and_xor
    with 17, rotate
    with 10, shift_and_add

    ldi r16, W(15) - VAR_H
1:  ldd r0, Y+VAR_G
    std Y+VAR_H, r0
    adiw r28, 1
    dec r16
    brne 1b
    subi r28, W(15) - VAR_H
    sbci r29, 0
    with W(15), put_sum
    with CHOICE, begin_sum
    with VAR_A, put_sum
    dec r17
    breq 2f
    rjmp round

2:  ldi r17, 8
1:  with VAR_H, begin_sum
    with STATE, fetch_and_add
    with STATE, put_sum
    adiw r28, 4
    dec r17
    brne 1b
    each pop, r29, r28, r17, r16, r15, r14, r13, r12
    ret

point:
    movw r26, r28
    add r26, r16
    adc r27, r1
    ret

/* Into both WORD and MIX. */
fetch:
    rcall point
    load X, WORD
    movw r18, r22
    movw r20, r24
    ret

begin_sum:
    rcall fetch
    movw r12, r22
    movw r14, r24
    ret

put_sum:
    rcall point
    store X, SUM
    ret

/* Rotates MIX right, by a count that is no multiple of 8. */
1:  mov r0, r18
    mov r18, r19
    mov r19, r20
    mov r20, r21
    mov r21, r0
rotate:
    subi r16, 8
    brcc 1b
    subi r16, -8
2:  bst r18, 0
    lsr r21
    each ror, r20, r19, r18
    bld r21, 7
    dec r16
    brne 2b
    ret

rotate_and_xor:
    rcall rotate
xor_word:
    eor r18, r22
    eor r19, r23
    eor r20, r24
    eor r21, r25
    ret

/* These three end by adding MIX to SUM. The first puts WORD, shifted right, into MIX. */
shift_and_add:
    lsr r25
    each ror, r24, r23, r22
    dec r16
    brne shift_and_add
    rcall xor_word
    rjmp 1f
rotate_and_add:
    rcall rotate
    rjmp 1f
fetch_and_add:
    rcall fetch
1:  add r12, r18
    adc r13, r19
    adc r14, r20
    adc r15, r21
    ret

#endif
