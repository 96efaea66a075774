/* Chooses between the AVR's code and the portable code. The assembly reads this file too. */
#ifndef PRISEC_TARGET_H
#define PRISEC_TARGET_H

/* An AVR has no cache, so only there may a secret be the index into a table. */
#if defined(__AVR_HAVE_MUL__) && defined(__AVR_HAVE_LPMX__) && !defined(PRISEC_PORTABLE) && !defined(PRISEC_AES_ENGINE)
#define PRISEC_AVR 1
#else
#define PRISEC_AVR 0
#endif

/* The widest product, in bits, that the chip works out in the same time for all factors: 64, 32 or 0. A Cortex-M0 has
 * no long multiplication, and a Cortex-M3's ends early for small factors. On a chip that is not known here, nothing
 * secret is multiplied. */
#ifndef PRISEC_PRODUCT_BITS
#if defined(__ARM_ARCH_7EM__) || (defined(__ARM_ARCH_8M_MAIN__) && defined(__ARM_FEATURE_DSP)) ||                      \
    defined(__aarch64__) || defined(__x86_64__) || defined(__i386__) || defined(_M_X64) || defined(__riscv_mul)
#define PRISEC_PRODUCT_BITS 64
#elif defined(__ARM_ARCH_PROFILE) || defined(__XTENSA__)
#define PRISEC_PRODUCT_BITS 32
#else
#define PRISEC_PRODUCT_BITS 0
#endif
#endif
#if PRISEC_PRODUCT_BITS != 64 && PRISEC_PRODUCT_BITS != 32 && PRISEC_PRODUCT_BITS != 0
#error "PRISEC_PRODUCT_BITS must be 64, 32 or 0"
#endif

/* Where the fields of a job, a suite and a cache lie on an AVR. aead.c checks them. */
#define JOB_ROUND_KEYS 0
#define JOB_ROUNDS 2
#define JOB_ENCRYPT 3
#define JOB_OPENING 5
#define JOB_DATA 6
#define JOB_LENGTH 8
#define JOB_TAIL 10
#define JOB_TAIL_LENGTH 12
#define JOB_HEAD_LENGTH 14
#define JOB_SUITE 15
#define JOB_KEY 17
#define JOB_CACHE 19
#define JOB_TRAILER 21
#define JOB_TRAILER_LENGTH 23
#define JOB_UNTAGGED 24
#define JOB_NONCE 25
#define JOB_TAG 45
#define JOB_PAD 61
#define JOB_HEAD 80
#define SUITE_TAG_BYTES 2
#define SUITE_ROUNDS 3
#define SUITE_RUN 4
#define SUITE_EXPAND 6
#define SUITE_ENCRYPT 8
#define SUITE_ENCRYPT_UNCACHED 10
#define CACHE_HAS_HASH_KEY 2
#define CACHE_ROUND_KEYS 19

/* And two of the protocol's values, which wire.c checks. */
#define STATUS_TOO_LARGE 98
#define LONGEST_TOPIC 1024

/* Keeps a rare path's registers and stack out of its caller. */
#ifdef __GNUC__
#define PRISEC_NOINLINE __attribute__((noinline))
#else
#define PRISEC_NOINLINE
#endif

/* For the steps of a cipher's inner loop, which a build for size would leave as calls. */
#if defined(__GNUC__) && !defined(__AVR__)
#define PRISEC_INLINE static inline __attribute__((always_inline))
#else
#define PRISEC_INLINE static inline
#endif

/* Spares the flash of a test that cannot fail. */
#ifdef __GNUC__
#define PRISEC_ASSUME(fact) ((fact) ? (void)0 : __builtin_unreachable())
#else
#define PRISEC_ASSUME(fact) ((void)0)
#endif

#ifdef __ASSEMBLER__
/* clang-format off */
.macro function name
    .section .text.\name, "ax", @progbits
    .global \name
    .type \name, @function
\name:
.endm

/* Applies an instruction with one operand to each of several. */
.macro each instruction, operands:vararg
    .irp operand, \operands
        \instruction \operand
    .endr
.endm

.macro load pointer, registers:vararg
    .irp register, \registers
        ld \register, \pointer+
    .endr
.endm

.macro store pointer, registers:vararg
    .irp register, \registers
        st \pointer+, \register
    .endr
.endm

/* Reads a field of 16 bits. */
.macro load_field low, high, offset, base=Y
    ldd \low, \base+\offset
    ldd \high, \base+\offset+1
.endm

/* A `call` or a `jmp`, to a name or to the address in Z, in the form that the chip has. */
.macro far instruction, name
#ifdef __AVR_HAVE_JMP_CALL__
    \instruction \name
#else
    r\instruction \name
#endif
.endm

.macro through_z instruction
#ifdef __AVR_HAVE_EIJMP_EICALL__
    ei\instruction
#else
    i\instruction
#endif
.endm
/* clang-format on */
#endif

#endif
