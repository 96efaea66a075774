/* CCM (RFC 3610) with a nonce of 13 bytes and a tag of 8.
 * Y is the job, and r16 and r17 count the bytes that are left. */
#include "target.h"
#if PRISEC_AVR

#define FLAGS JOB_NONCE+2
#define NUMBER JOB_NONCE+16

.macro load_field low, high, offset
    ldd \low, Y+\offset
    ldd \high, Y+\offset+1
.endm

.macro point_z_at_tag
    movw r30, r28
    adiw r30, JOB_TAG
.endm

.macro if_tagged instruction:vararg
    ldd r0, Y+JOB_UNTAGGED
    sbrs r0, 0
    \instruction
.endm

/* void prisec_ccm(prisec_job *job) */
function prisec_ccm
    each push, r14, r15, r16, r17, r28, r29
    movw r28, r24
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
    clr r17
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
    ldi r23, 16                 /* r23 = the bytes in this block */
    cp r16, r23
    cpc r17, r1
    brsh 2f
    mov r23, r16
2:  sub r16, r23
    sbc r17, r1
    ldd r22, Y+JOB_OPENING
    movw r26, r14
    point_z_at_tag
3:  ld r24, X
    ldd r25, Z+JOB_PAD-JOB_TAG
    eor r25, r24
    st X+, r25
    sbrc r22, 0                 /* the MAC takes the plaintext */
    mov r24, r25
    ld r0, Z
    eor r0, r24
    st Z+, r0
    dec r23
    brne 3b
    movw r14, r26
    if_tagged rcall encrypt_mac
4:  cp r16, r1
    cpc r17, r1
    brne 1b

    movw r20, r16
    if_tagged rcall make_pad
    movw r24, r28
    adiw r24, JOB_PAD
    movw r22, r24
    sbiw r24, JOB_PAD-JOB_TAG
    ldi r20, 8
    each pop, r29, r28, r17, r16, r15, r14
#ifdef __AVR_HAVE_JMP_CALL__
    jmp prisec_xor
#else
    rjmp prisec_xor
#endif

/* Adds the bytes at X to the MAC at Z, whose block has room for r25 more. */
1:  rcall encrypt_mac
    movw r26, r14
    point_z_at_tag
    ldi r25, 16
2:  dec r25
    brmi 1b
    ld r0, X+
    ld r24, Z
    eor r24, r0
    st Z+, r24
absorb:
    subi r16, 1
    sbci r17, 0
    brcc 2b
    ret

/* Keeps X in r14 and r15. */
encrypt_mac:
    movw r14, r26
    movw r24, r28
    adiw r24, JOB_TAG
    movw r22, r24
    rjmp 1f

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
1:  movw r20, r28
    load_field r30, r31, JOB_ENCRYPT
#ifdef __AVR_HAVE_EIJMP_EICALL__
    eijmp
#else
    ijmp
#endif

#endif
