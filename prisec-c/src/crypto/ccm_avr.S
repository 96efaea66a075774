/* CCM (RFC 3610) with a nonce of 13 bytes and a tag of 8.
 * Y is the job, and r16 and r17 count the bytes that are left. It leaves r2 to r13 and T to SPECK. */
#include "target.h"
#if PRISEC_AVR

#define FLAGS JOB_NONCE+2
#define NUMBER JOB_NONCE+16

.macro point_z_at_tag
    movw r30, r28
    adiw r30, JOB_TAG
.endm

.macro if_tagged instruction:vararg
    ldd r0, Y+JOB_UNTAGGED
    sbrs r0, 0
    \instruction
.endm

/* Goes on to the block cipher, whose first two arguments are set. */
.macro encrypt
    movw r20, r28
    load_field r30, r31, JOB_ENCRYPT
    through_z jmp
.endm

/* r23 = as many bytes as are left, up to its own value. They are counted off. */
.macro take_up_to_r23
    cp r16, r23
    cpc r17, r1
    brsh .+2
    mov r23, r16
    sub r16, r23
    sbc r17, r1
.endm

.macro absorb_byte
    ld r0, X+
    ld r24, Z
    eor r24, r0
    st Z+, r24
.endm

/* Adds the pad to the byte at X, and the plaintext, which is r24 before or r25 after that, to the MAC at Z. */
.macro turn_over plaintext
    ld r24, X
    ldd r25, Z+JOB_PAD-JOB_TAG
    eor r25, r24
    st X+, r25
    ld r0, Z
    eor r0, \plaintext
    st Z+, r0
.endm

/* Repeats a step r23 times, which is not 0, with two steps to a turn of the loop. */
.macro in_pairs step:vararg
    inc r23
    lsr r23
    brcc 6f
5:  \step
6:  \step
    dec r23
    brne 5b
.endm

/* void prisec_ccm(prisec_job *job), which only prisec_run may call: that has put the job in Y. */
function prisec_ccm
    each push, r14, r15, r16, r17
    load_field r16, r17, JOB_TAIL_LENGTH
    .irp length, JOB_HEAD_LENGTH, JOB_TRAILER_LENGTH
        ldd r0, Y+\length
        add r16, r0
        adc r17, r1
    .endr
    mov r14, r16
    or r14, r17
    ldi r24, 0x19
    cpse r14, r1
    ldi r24, 0x59
    std Y+FLAGS, r24
    load_field r20, r21, JOB_LENGTH
    movw r24, r28
    adiw r24, JOB_TAG
    if_tagged rcall encrypt_nonce
    ldi r24, 1
    std Y+FLAGS, r24
    std Y+NUMBER, r1
    std Y+NUMBER+1, r1
    tst r14
    breq data

    point_z_at_tag
    .irp byte, r17, r16
        ld r0, Z
        eor r0, \byte
        st Z+, r0
    .endr
    ldi r25, 14
    movw r26, r28
    subi r26, lo8(-JOB_HEAD)
    sbci r27, hi8(-JOB_HEAD)
    ldd r16, Y+JOB_HEAD_LENGTH
    clr r17
    rcall absorb
    load_field r26, r27, JOB_TAIL
    load_field r16, r17, JOB_TAIL_LENGTH
    rcall absorb
    load_field r26, r27, JOB_TRAILER
    ldd r16, Y+JOB_TRAILER_LENGTH
    cpse r16, r1
    rcall absorb
    rcall encrypt_mac

data:
    load_field r14, r15, JOB_DATA
    load_field r16, r17, JOB_LENGTH
    rjmp 4f
1:  load_field r21, r20, NUMBER
    subi r20, lo8(-1)
    sbci r21, hi8(-1)
    rcall make_pad
    ldi r23, 16
    take_up_to_r23
    movw r26, r14
    point_z_at_tag
    ldd r0, Y+JOB_OPENING
    sbrc r0, 0
    rjmp open_block
    in_pairs turn_over r24
block_done:
    movw r14, r26
    if_tagged rcall encrypt_mac
4:  cp r16, r1
    cpc r17, r1
    brne 1b

    movw r20, r16
    if_tagged rcall make_pad
    point_z_at_tag
    ldi r23, 2
1:  .rept 4
        ld r24, Z
        ldd r25, Z+JOB_PAD-JOB_TAG
        eor r24, r25
        st Z+, r24
    .endr
    dec r23
    brne 1b
    each pop, r17, r16, r15, r14
    ret

open_block:
    turn_over r25
    dec r23
    brne open_block
    rjmp block_done

/* Adds the bytes at X to the MAC at Z, whose block has room for r25 more. */
1:  tst r25
    brne 2f
    rcall encrypt_mac
    movw r26, r14
    point_z_at_tag
    ldi r25, 16
2:  mov r23, r25
    take_up_to_r23
    sub r25, r23
    in_pairs absorb_byte
absorb:
    cp r16, r1
    cpc r17, r1
    brne 1b
    ret

/* Keeps X in r14 and r15. */
encrypt_mac:
    movw r14, r26
    movw r24, r28
    adiw r24, JOB_TAG
    movw r22, r24
    encrypt

/* Both encrypt the block of the flags, the nonce and the number in r20 and r21: to the pad, or to r24 and r25. */
make_pad:
    movw r24, r28
    adiw r24, JOB_PAD
encrypt_nonce:
    std Y+NUMBER, r21
    std Y+NUMBER+1, r20
    movw r22, r28
    subi r22, lo8(-(FLAGS))
    sbci r23, hi8(-(FLAGS))
    encrypt

#endif
