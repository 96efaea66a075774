/* Ascon's permutation, on a state in memory. */
#include "target.h"
#if PRISEC_AVR

/* Registers go by their numbers here. The word is in 18 to 25, and a copy to rotate in 10 to 17. */
#define WORD 18
#define COPY 10

/* to ^= ~a & b */
.macro chi to, a, b
    mov r0, \a
    com r0
    and r0, \b
    eor \to, r0
.endm

/* Rotates the copy right by `bits`, or left if that is negative. */
.macro rotate_copy bits
    .if \bits > 0
        .rept \bits
            bst r10, 0
            each ror, r17, r16, r15, r14, r13, r12, r11, r10
            bld r17, 7
        .endr
    .else
        .rept -(\bits)
            lsl r10
            each rol, r11, r12, r13, r14, r15, r16, r17
            adc r10, r1
        .endr
    .endif
.endm

/* word ^= the copy, rotated right by whole bytes */
.macro add_copy bytes
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        eor WORD+\i, COPY+((\i+\bytes)&7)
    .endr
.endm

.macro copy_word
    .irp i, 0, 2, 4, 6
        movw COPY+\i, WORD+\i
    .endr
.endm

.macro load_word index
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        ldd WORD+\i, Z+8*\index+\i
    .endr
    copy_word
.endm

.macro store_word index
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        std Z+8*\index+\i, WORD+\i
    .endr
.endm

/* Adds two rotations to a word. The copy turns by `bits`, and then by `more_bits`. */
.macro diffuse index, bytes, bits, other_bytes, more_bits
    load_word \index
    rotate_copy \bits
    add_copy \bytes
    rotate_copy \more_bits
    add_copy \other_bytes
    store_word \index
.endm

/* void prisec_ascon_permute(uint8_t *state, uint8_t constant) */
function prisec_ascon_permute
    each push, r10, r11, r12, r13, r14, r15, r16, r17
    movw r30, r24
    mov r26, r22
1:  ldd r0, Z+16
    eor r0, r26
    std Z+16, r0
    ldi r27, 8
2:  ld r18, Z                   /* the S-box, on a byte of each word */
    ldd r19, Z+8
    ldd r20, Z+16
    ldd r21, Z+24
    ldd r22, Z+32
    eor r18, r22
    eor r22, r21
    eor r20, r19
    movw r24, r18
    chi r18, r19, r20
    chi r19, r20, r21
    chi r20, r21, r22
    chi r21, r22, r24
    chi r22, r24, r25
    eor r19, r18
    eor r18, r22
    eor r21, r20
    com r20
    std Z+8, r19
    std Z+16, r20
    std Z+24, r21
    std Z+32, r22
    st Z+, r18
    dec r27
    brne 2b
    sbiw r30, 8
    diffuse 0, 2, 3, 3, 1       /* 19 and 28 */
    diffuse 1, 5, -1, 8, -2     /* 39 and 61 */
    diffuse 2, 0, 1, 1, -3      /* 1 and 6 */
    diffuse 3, 2, 1, 1, 1       /* 17 and 10 */
    diffuse 4, 5, 1, 1, -2      /* 41 and 7 */
    subi r26, 15
    cpi r26, 0x4B
    brlo 3f
    rjmp 1b
3:  each pop, r17, r16, r15, r14, r13, r12, r11, r10
    ret

#endif
