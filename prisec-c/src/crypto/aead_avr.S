/* What every suite shares. */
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

/* bool prisec_run(prisec_job *job), with the job in Y */
function prisec_run
    each push, r28, r29
    movw r28, r24
    load_field r30, r31, JOB_SUITE
    ldd r18, Z+SUITE_ROUNDS
    std Y+JOB_ROUNDS, r18
    load_field r26, r27, JOB_CACHE
    sbiw r26, 0
    cpse r18, r1                /* a suite with no rounds has no use for a cache */
    brne cached
    load_field r18, r19, SUITE_ENCRYPT_UNCACHED, Z
    rjmp run_suite

another_key:
    sbiw r26, CACHE_ROUND_KEYS
    store X, r20, r21, r1       /* the key, and that there is no hash key yet */
    load_field r0, r31, SUITE_EXPAND, Z
    mov r30, r0
    through_z call
    movw r24, r28
    load_field r30, r31, JOB_SUITE
    rjmp 1f
cached:
    load X, r18, r19
    adiw r26, CACHE_ROUND_KEYS-2
    std Y+JOB_ROUND_KEYS, r26
    std Y+JOB_ROUND_KEYS+1, r27
    load_field r20, r21, JOB_KEY
    cp r18, r20
    cpc r19, r21
    brne another_key
1:  load_field r18, r19, SUITE_ENCRYPT, Z
run_suite:
    std Y+JOB_ENCRYPT, r18
    std Y+JOB_ENCRYPT+1, r19
    load_field r0, r31, SUITE_RUN, Z
    mov r30, r0
    through_z call

    load_field r30, r31, JOB_SUITE
    ldd r18, Z+SUITE_TAG_BYTES
    load_field r24, r25, JOB_DATA
    load_field r22, r23, JOB_LENGTH
    movw r26, r24               /* X = the tag after the data, and Z = the right one */
    add r26, r22
    adc r27, r23
    movw r30, r28
    adiw r30, JOB_TAG
    clr r19                     /* gathers the bits that are wrong */
    ldd r0, Y+JOB_OPENING
    sbrc r0, 0
    rjmp compare
    ldd r0, Y+JOB_UNTAGGED
    sbrc r0, 0
    rjmp wipe_secret
1:  .rept 4
        ld r0, Z+
        st X+, r0
    .endr
    subi r18, 4
    brne 1b

wipe_secret:
    adiw r28, JOB_TAG
    ldi r18, 2                  /* the tag and the pad; the spare bytes hold only a schedule's place */
1:  .rept 16
        st Y+, r1
    .endr
    dec r18
    brne 1b
    each pop, r29, r28
    cpse r19, r1
    rjmp 2f
    ldi r24, 1
    ret
2:  far call, prisec_wipe
    clr r24
    ret

compare:
    ld r0, X+
    ld r20, Z+
    eor r0, r20
    or r19, r0
    dec r18
    brne compare
    rjmp wipe_secret

#endif
