/* GCM's multiplication, with a table of 16 multiples of the key. Secrets index it; nothing branches on one. */
#include "target.h"
#if PRISEC_AVR

#define VALUE r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15, r16, r17
#define VALUE_REVERSED r17, r16, r15, r14, r13, r12, r11, r10, r9, r8, r7, r6, r5, r4, r3, r2

    .section .text.prisec_ghash, "ax", @progbits

/* Multiplies VALUE by x. In GCM's order of bits, that is a shift to the right. */
times_x:
    clc
    each ror, VALUE
    sbc r0, r0
    ldi r19, 0xE1
    and r0, r19
    eor r2, r0
    ret

/* void prisec_ghash_prepare(uint8_t table[256], const uint8_t *key) */
    .global prisec_ghash_prepare
prisec_ghash_prepare:
    each push, VALUE
    movw r26, r22
    load X, VALUE
    ldi r18, 128
1:  movw r26, r24               /* entries 8, 4, 2 and 1 are the key times 1, x, x^2 and x^3 */
    add r26, r18
    adc r27, r1
    store X, VALUE
    rcall times_x
    lsr r18
    cpi r18, 8
    brne 1b

    movw r30, r24               /* the others are sums of those, worked out a column at a time */
    ldi r18, 16
2:  ldd r20, Z+16
    ldd r21, Z+32
    mov r22, r20
    eor r22, r21
    st Z, r1
    std Z+48, r22
    subi r30, lo8(-64)
    sbci r31, hi8(-64)
    ld r23, Z
    .macro three_sums base
        mov r0, \base
        eor r0, r20
        std Z+16, r0
        eor r0, r22
        std Z+32, r0
        eor r0, r20
        std Z+48, r0
    .endm
    three_sums r23
    subi r30, lo8(-64)
    sbci r31, hi8(-64)
    ld r19, Z
    three_sums r19
    subi r30, lo8(-64)
    sbci r31, hi8(-64)
    eor r19, r23
    st Z, r19
    three_sums r19
    subi r30, 191
    sbci r31, 0
    dec r18
    brne 2b
    each pop, VALUE_REVERSED
    ret

/* Moves a byte of VALUE up, and adds a byte of the table's entry. The load does the moving. */
.macro shift_in offset, to, from
    ldd \to, Z+\offset
    eor \to, \from
.endm

/* VALUE = the sum over the hash's bytes i of x^(8i) * table[nibble]. T picks the low nibbles. */
sum_of_nibbles:
    each clr, r2, r3
    .irp pair, r4, r6, r8, r10, r12, r14, r16
        movw \pair, r2
    .endr
    movw r26, r24
    adiw r26, 16
1:  ld r30, -X
    brtc 2f
    swap r30
2:  andi r30, 0xF0
    mov r31, r23
    add r30, r22
    adc r31, r1
    mov r18, r17
    shift_in 15, r17, r16
    shift_in 14, r16, r15
    shift_in 13, r15, r14
    shift_in 12, r14, r13
    shift_in 11, r13, r12
    shift_in 10, r12, r11
    shift_in 9, r11, r10
    shift_in 8, r10, r9
    shift_in 7, r9, r8
    shift_in 6, r8, r7
    shift_in 5, r7, r6
    shift_in 4, r6, r5
    shift_in 3, r5, r4
    shift_in 2, r4, r3
    shift_in 1, r3, r2
    ld r2, Z
    eor r2, r18                 /* the byte that fell off comes back times 1 + x + x^2 + x^7 */
    .irp power, 128, 64, 2
        ldi r19, \power
        mul r18, r19
        eor r2, r1
        eor r3, r0
    .endr
    clr r1
    cpse r26, r24
    rjmp 1b
    ret

/* void prisec_ghash_multiply(uint8_t *hash, const uint8_t table[256]) */
    .global prisec_ghash_multiply
prisec_ghash_multiply:
    each push, VALUE
    set
    rcall sum_of_nibbles
    .rept 4
        rcall times_x
    .endr
    each push, VALUE_REVERSED
    clt
    rcall sum_of_nibbles
    .irp byte, VALUE
        pop r0
        eor r0, \byte
        st X+, r0
    .endr
    each pop, VALUE_REVERSED
    ret

#endif
