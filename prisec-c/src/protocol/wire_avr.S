/* The two functions of wire.c that take most of a short message's time. They do what the C does. */
#include "../crypto/target.h"
#if PRISEC_AVR

/* uint8_t *prisec_put_var(uint8_t *out, uint32_t value) */
function prisec_put_var
    movw r30, r24
    rjmp 2f
1:  mov r24, r20
    ori r24, 0x80
    st Z+, r24
    lsl r20                     /* seven bits down are one bit up and a byte down */
    each rol, r21, r22, r23
    mov r20, r21
    mov r21, r22
    mov r22, r23
    clr r23
    rol r23
2:  cpi r20, 0x80
    cpc r21, r1
    cpc r22, r1
    cpc r23, r1
    brsh 1b
    st Z+, r20
    movw r24, r30
    ret

#define COPIED r18
#define HEADER r16
#define SLOTS r14

.macro add_byte low, high, byte
    add \low, \byte
    adc \high, r1
.endm

/* prisec_status prisec_seal_into(prisec_job *job, prisec_frame *frame, const uint8_t *payload, uint8_t copied,
 *                                uint8_t header, uint8_t slots), with the job in Y. `copied` is from 1 to 33. */
function prisec_seal_into
    each push, r28, r29
    movw r28, r24
    load_field r30, r31, JOB_SUITE
    ldd r19, Z+SUITE_TAG_BYTES
    mul r19, SLOTS
    movw r26, r0                /* X = the frame's length */
    clr r1
    add r19, COPIED
    add_byte r26, r27, r19
    load_field r24, r25, JOB_LENGTH
    add r26, r24
    adc r27, r25
    brcs too_large
    movw r30, r22
    load Z, r22, r23, r0, r19   /* the frame's bytes, and its capacity */
    cp r0, r26
    cpc r19, r27
    brlo too_large
    store Z, r26, r27

    movw r26, r22
    add_byte r26, r27, HEADER
    std Y+JOB_DATA, r26
    std Y+JOB_DATA+1, r27
    mov r19, COPIED
    sub r19, HEADER
    add_byte r26, r27, r19      /* X = the payload's new place */
    movw r30, r24
    add_byte r30, r31, r19
    std Y+JOB_LENGTH, r30
    std Y+JOB_LENGTH+1, r31
    std Y+JOB_OPENING, r1

    movw r30, r20
    sub r20, r26
    sbc r21, r27
    cp r20, r24                 /* only a payload that starts within its new place must be copied upwards */
    cpc r21, r25
    brlo upwards
    add r26, r24
    adc r27, r25
    add r30, r24
    adc r31, r25
    lsr r25
    ror r24
    brcs 2f
    rjmp 3f
1:  ld r0, -Z
    st -X, r0
2:  ld r0, -Z
    st -X, r0
3:  sbiw r24, 1
    brcc 1b

copy_head:
    movw r24, r28
    movw r26, r22
    subi r28, lo8(-JOB_HEAD)
    sbci r29, hi8(-JOB_HEAD)
1:  ld r0, Y+
    st X+, r0
    dec COPIED
    brne 1b
    each pop, r29, r28
    far call, prisec_run
    clr r24
    ret

too_large:
    each pop, r29, r28
    ldi r24, STATUS_TOO_LARGE
    ret

upwards:
    ld r0, Z+
    st X+, r0
    sbiw r24, 1
    brne upwards
    rjmp copy_head

#endif
