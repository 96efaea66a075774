/* ChaCha20's rounds and Poly1305's inner loop. */
#include "target.h"
#if PRISEC_AVR

#define A r10, r11, r12, r13
#define B r14, r15, r16, r17
#define C r18, r19, r20, r21
#define D r22, r23, r24, r25

.macro on_words first, rest, x0, x1, x2, x3, y0, y1, y2, y3
    \first \x0, \y0
    \rest \x1, \y1
    \rest \x2, \y2
    \rest \x3, \y3
.endm

.macro rotate_left x0, x1, x2, x3
    lsl \x0
    each rol, \x1, \x2, \x3
    adc \x0, r1
.endm

/* Points Z at a row's word, where r26 is four times the column, and r27 the same for the slant. */
.macro next_word
    mov r30, r26
    andi r30, 12
    mov r31, r29
    add r30, r28
    adc r31, r1
    add r26, r27
.endm

.macro load_word row, x0, x1, x2, x3
    next_word
    ldd \x0, Z+16*\row
    ldd \x1, Z+16*\row+1
    ldd \x2, Z+16*\row+2
    ldd \x3, Z+16*\row+3
.endm

.macro store_word row, x0, x1, x2, x3
    next_word
    std Z+16*\row, \x0
    std Z+16*\row+1, \x1
    std Z+16*\row+2, \x2
    std Z+16*\row+3, \x3
.endm

/* void prisec_chacha_rounds(uint8_t *block)
 * Rotating by whole bytes only changes which register is which. */
function prisec_chacha_rounds
    each push, A, B, r28, r29
    movw r28, r24
    ldi r26, 80
    mov r0, r26
    each clr, r26, r27
1:  load_word 0, A              /* four steps of the slant bring r26 back to the same column */
    load_word 1, B
    load_word 2, C
    load_word 3, D
    on_words add, adc, A, B
    on_words eor, eor, D, A
    on_words add, adc, C, r24, r25, r22, r23
    on_words eor, eor, B, C
    .rept 4
        rotate_left B
    .endr
    on_words add, adc, A, r17, r14, r15, r16
    on_words eor, eor, r24, r25, r22, r23, A
    on_words add, adc, C, r23, r24, r25, r22
    on_words eor, eor, r17, r14, r15, r16, C
    bst r16, 0                  /* left by 7 is left by 8, then right by 1 */
    lsr r15
    each ror, r14, r17, r16
    bld r15, 7
    store_word 0, A
    store_word 1, r16, r17, r14, r15
    store_word 2, C
    store_word 3, r23, r24, r25, r22
    subi r26, -4
    dec r0
    breq 2f
    clr r27                     /* counting down from 80, columns and diagonals take turns in fours */
    mov r30, r0
    dec r30
    sbrs r30, 2
    ldi r27, 4
    rjmp 1b
2:  each pop, r29, r28, r17, r16, r15, r14, r13, r12, r11, r10
    ret

/* void prisec_poly1305_row(uint8_t *product, const uint8_t *r, uint8_t factor) */
function prisec_poly1305_row
    movw r26, r24
    movw r30, r22
    each clr, r21, r22
    ldi r23, 4
1:  .rept 4
        ld r0, Z+
        mul r0, r20
        ld r24, X
        add r0, r24
        adc r1, r22
        add r0, r21
        adc r1, r22
        st X+, r0
        mov r21, r1
    .endr
    dec r23
    brne 1b
    st X, r21
    clr r1
    ret

#endif
