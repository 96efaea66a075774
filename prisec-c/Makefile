# make               the static library, for this machine
# make test          the tests and the conformance kit, under the address and undefined-behaviour sanitisers
# make test-avr      the tests on a simulated ATmega328P
# make test-qemu     the tests on a Cortex-M0, a Cortex-M4 and an RV32IMC, under QEMU
# make constant-time looks for a branch, an address or a slow instruction that depends on a secret
# make measure       what each suite costs on those four chips, written to the evidence and the manual
# make compare       AES-GCM and ChaCha20-Poly1305 beside other libraries, which it fetches with apt-get and cargo
# make packages      tries the CMake and Arduino packages
# make lint
# All but the first two need the Debian packages that ../.ci/c installs.
# VECTORS=DIR adds that folder's aead.jsonl, envelopes.jsonl and proofs.jsonl to the known answers.

BUILD ?= build
FOR ?= $(BUILD)
CFLAGS ?= -O2
FUZZ_STEPS ?= 200000

SOURCES := $(sort $(wildcard src/*/*.c))
ASSEMBLY := $(sort $(wildcard src/*/*.S))
HEADERS := $(wildcard src/*.h src/*/*.h test/*.h tools/*/*.h) Makefile

STRICT := -std=c99 -Isrc -Werror -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wstrict-prototypes -Wvla -Wundef
CHECKED := $(STRICT) -Wconversion -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
SECTIONS := -Os -ffunction-sections -fdata-sections
AVR := avr-gcc -mmcu=atmega328p -DF_CPU=16000000UL $(STRICT) $(SECTIONS) -flto -mrelax -mcall-prologues -mstrict-X \
	-Wl,--gc-sections

# The 32-bit chips that are measured, and two on which a careless multiplication would give secrets away.
CHIPS := cortex-m0 cortex-m4 rv32
UNSAFE_MULTIPLIERS := cortex-m3 rv32i
BARE := --specs=picolibc.specs $(SECTIONS)
CC_cortex-m0 := arm-none-eabi-gcc -mthumb -mcpu=cortex-m0 $(BARE)
CC_cortex-m3 := arm-none-eabi-gcc -mthumb -mcpu=cortex-m3 $(BARE)
CC_cortex-m4 := arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 $(BARE)
CC_rv32 := riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 $(BARE)
CC_rv32i := riscv64-unknown-elf-gcc -march=rv32i -mabi=ilp32 $(BARE)
memory = -Wl,--defsym=__flash=$(1),--defsym=__flash_size=256K,--defsym=__ram=$(2),--defsym=__ram_size=16K
LINK_cortex-m0 := $(call memory,0,0x20000000)
LINK_cortex-m3 := $(LINK_cortex-m0)
LINK_cortex-m4 := $(LINK_cortex-m0)
LINK_rv32 := $(call memory,0x80000000,0x80100000)
LINK_rv32i := $(LINK_rv32)
SEMIHOSTED := --oslib=semihost --crt0=semihost -Wl,--gc-sections,--defsym=__stack_size=4K

objects = $(patsubst %,$(BUILD)/$(1)/%.o,$(2))
SUPPORT := test/support.c test/jsonl.c test/peer.c
TESTS := $(filter-out engine,$(patsubst test/%_test.c,%,$(wildcard test/*_test.c)))

KIT := ../conformance
INPUT_suites := $(KIT)/vectors/known-answers.jsonl $(VECTORS:=/aead.jsonl)
INPUT_frames := $(KIT)/vectors/frames.jsonl $(VECTORS:=/envelopes.jsonl)
INPUT_proofs := $(KIT)/vectors/proofs.jsonl $(VECTORS:=/proofs.jsonl)
INPUTS := $(INPUT_suites) $(INPUT_frames) $(INPUT_proofs)

.PHONY: all test test-avr test-qemu without-sha256 without-software-aes conformance fuzz constant-time \
	no-long-multiplication undefined-secrets measure check-measurements compare packages lint clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/host/libprisec.a

# ---- The library, for each target ----

define target
$(BUILD)/$(1)/%.o: % $(HEADERS)
	@mkdir -p $$(@D)
	@$(2) -c $$< -o $$@
$(BUILD)/$(1)/libprisec.a: $(call objects,$(1),$(SOURCES) $(4))
	@rm -f $$@ && $(3) rcs $$@ $$^
endef

# Runs $(2) on the test's input, and shows its standard error only if it fails.
verdict = @result=$$(cat /dev/null $(INPUT_$*) | $(2) 2>$<.log); status=$$?; \
	echo "$(1), $*: $$result"; [ $$status = 0 ] || cat $<.log; exit $$status

# Each of these three adds a folder of the build with its library and its programs, and runs test/NAME_test.c as a
# target PREFIX-NAME. The first argument is the folder, the third is more options, and the fourth more sources.

# The second is the prefix. For the other two, the folder is.
define on_host
$(call target,$(1),$(CC) $(CHECKED) $(3),$(AR),$(4))
$(BUILD)/$(1)/%.run: $(call objects,$(1),%.c $(SUPPORT)) $(BUILD)/$(1)/libprisec.a
	@$(CC) $(CHECKED) $$(filter %.o,$$^) $$(filter %.a,$$^) -o $$@
$(2)-%: $(BUILD)/$(1)/test/%_test.run $(INPUTS)
	$$(call verdict,$(2),$$<)
endef

# The second is the bytes of RAM.
define on_avr
$(call target,$(1),$(AVR) $(3),avr-gcc-ar,$(ASSEMBLY))
$(BUILD)/$(1)/%.elf: $(call objects,$(1),%.c $(SUPPORT)) $(BUILD)/$(1)/libprisec.a
	@$(AVR) -Wl,--defsym=__stack=0xFF+$(2) $$^ -o $$@
$(1)-%: $(BUILD)/$(1)/test/%_test.elf $(BUILD)/simulate $(INPUTS)
	$$(call verdict,$(1),$(BUILD)/simulate $$< --ram $(2))
endef

# The second is the chip.
define on_qemu
$(call target,$(1),$(CC_$(2)) $(STRICT) -Wconversion $(3),$(AR),$(4))
$(BUILD)/$(1)/%.elf: $(call objects,$(1),%.c $(SUPPORT) tools/qemu/board.c) $(BUILD)/$(1)/libprisec.a
	@$(CC_$(2)) $(LINK_$(2)) $(SEMIHOSTED) $$(filter %.o,$$^) $$(filter %.a,$$^) -o $$@
$(BUILD)/$(1)/%.counts: $(BUILD)/$(1)/%.elf $(BUILD)/count.so tools/qemu/run.sh
	@tools/qemu/run.sh $(2) $$< $(BUILD)/count.so >$$@
$(1)-%: $(BUILD)/$(1)/test/%_test.elf $(INPUTS)
	$$(call verdict,$(1),tools/qemu/run.sh $(2) $$<)
endef

$(eval $(call target,host,$(CC) $(STRICT) $(CFLAGS),$(AR)))
$(eval $(call on_host,checked,host))
$(eval $(call on_host,checked.engine,host.engine,-DPRISEC_AES_ENGINE,test/engine.c))
$(eval $(call on_avr,avr,2048))
$(eval $(call on_avr,avr.portable,4096,-DPRISEC_PORTABLE))
$(foreach chip,$(CHIPS),$(eval $(call on_qemu,$(chip),$(chip))))
$(foreach chip,$(CHIPS),$(eval $(call on_qemu,$(chip).engine,$(chip),-DPRISEC_AES_ENGINE,test/engine.c)))
$(foreach chip,$(UNSAFE_MULTIPLIERS),$(eval $(call on_qemu,$(chip),$(chip))))

# ---- Tests ----

$(BUILD)/calibrate: tools/calibrate.c $(BUILD)/host/libprisec.a
	@$(CC) $(STRICT) $(CFLAGS) $^ -o $@

$(BUILD)/simulate: tools/simulate.c
	@mkdir -p $(@D)
	@$(CC) -std=gnu99 -O2 -Werror -Wall $< -lsimavr -o $@

$(BUILD)/count.so: tools/qemu/count.c
	@mkdir -p $(@D)
	@$(CC) -std=c99 -O2 -Werror -Wall -shared -fPIC $< -o $@

# Only proof.c differs, and its object here takes the place of the library's.
$(BUILD)/checked/without-sha256.run: test/without_sha256.c src/protocol/proof.c $(call objects,checked,$(SUPPORT)) \
		$(BUILD)/checked/libprisec.a
	@$(CC) $(CHECKED) -DPRISEC_NO_SHA256 $^ -o $@

without-sha256: $(BUILD)/checked/without-sha256.run
	@! nm $< | grep prisec_sha256 && result=$$($<) && echo "host, without SHA-256: $$result"

$(BUILD)/checked/test/conformance.run: $(call objects,checked,test/conformance_gateway.c test/conformance_step.c)

conformance: $(BUILD)/checked/test/conformance.run
	@result=$$(cat $(sort $(wildcard $(KIT)/cases/*.jsonl)) | $<); status=$$?; \
	echo "host, conformance: $$result"; exit $$status

test: $(TESTS:%=host-%) host.engine-engine host.engine-suites without-sha256 conformance fuzz
test-avr: $(patsubst %,avr-%,$(filter-out portable,$(TESTS))) avr.portable-suites
test-qemu: $(foreach chip,$(CHIPS),$(TESTS:%=$(chip)-%) $(chip).engine-suites) cortex-m0.engine-engine \
	$(UNSAFE_MULTIPLIERS:=-suites) $(UNSAFE_MULTIPLIERS:=-portable) without-software-aes

without-software-aes: $(BUILD)/cortex-m0/test/suites_test.elf $(BUILD)/cortex-m0.engine/test/suites_test.elf
	@nm $< | grep -q end_odd_round && ! nm $(word 2,$^) | grep end_odd_round && echo "With an engine, no other AES is linked"

fuzz: $(BUILD)/checked/test/fuzz.run
	@$< $(FUZZ_STEPS)

# Once for each way to build the ciphers.
LINTED := -DPRISEC_PRODUCT_BITS=64 '-DPRISEC_PRODUCT_BITS=32 -DPRISEC_AES_ENGINE' \
	'-DPRISEC_PRODUCT_BITS=0 -DPRISEC_NO_SHA256' '-D__AVR__ -D__AVR_HAVE_MUL__ -D__AVR_HAVE_LPMX__ --platform=avr8'

lint: $(BUILD)/calibrate
	@for build in $(LINTED); do \
		cppcheck --quiet --error-exitcode=1 --std=c99 --enable=warning,style,performance,portability --inline-suppr \
			-Isrc $$build src || exit; \
	done

# ---- Constant time ----

constant-time: $(addprefix same-traces.,$(CHIPS) $(CHIPS:=.engine) $(UNSAFE_MULTIPLIERS)) no-long-multiplication \
	undefined-secrets

same-traces.%: $(BUILD)/%/test/constant_time.counts
	@awk -v chip=$* -f test/same_traces.awk $<

# A trace does not show that one instruction takes longer for some factors.
no-long-multiplication: $(call objects,cortex-m3,$(wildcard src/crypto/*.c))
	@arm-none-eabi-objdump -dr $^ >$(BUILD)/cortex-m3/ciphers.s
	@! grep -E '\s([us]mull|[us]mlal|[us]div|__aeabi_lmul)' $(BUILD)/cortex-m3/ciphers.s
	@echo "cortex-m3, constant time: no long multiplication or division"

undefined-secrets: test/constant_time.c test/support.c $(BUILD)/host/libprisec.a
	@$(CC) $(STRICT) $(CFLAGS) -DWITH_VALGRIND $^ -o $(BUILD)/host/constant_time
	@result=$$(valgrind --quiet --log-file=$(BUILD)/host/valgrind.log $(BUILD)/host/constant_time); status=$$?; \
	echo "host, constant time: $$result"; [ $$status = 0 ] || cat $(BUILD)/host/valgrind.log; exit $$status

# ---- Examples, built against the credentials.h in the folder FOR ----

$(FOR)/node.elf: examples/uno_node/node.c $(FOR)/credentials.h $(BUILD)/avr/libprisec.a
	@$(AVR) -I$(FOR) $< $(BUILD)/avr/libprisec.a -o $@

$(FOR)/echo: $(wildcard examples/posix_echo/*.c) $(FOR)/credentials.h $(BUILD)/checked/libprisec.a
	@$(CC) $(CHECKED) -I$(FOR) $(filter-out %.h,$^) -o $@

packages: $(BUILD)/simulate
	@tools/try-packages.sh $(BUILD)

# ---- Measurements ----

COUNTED := $(CHIPS) $(CHIPS:=.engine)

measure check-measurements: $(BUILD)/simulate $(BUILD)/avr/libprisec.a $(BUILD)/checked/tools/measure/script.run \
		$(COUNTED:%=$(BUILD)/%/tools/measure/counted.counts)
	@AVR='$(AVR)' COUNTED='$(COUNTED)' tools/measure/measure.sh $(BUILD) $(if $(filter measure,$@),write,check)

# ---- Beside other libraries, which get the same compiler and options ----

PEERS := $(BUILD)/peers
PEER_SOURCES := $(PEERS)/monocypher/monocypher.c \
	$(patsubst %,$(PEERS)/bearssl/src/%.c,aead/gcm hash/ghash_ctmul hash/ghash_ctmul32 symcipher/aes_ct \
		symcipher/aes_ct_ctr symcipher/aes_ct_enc) \
	$(patsubst %,$(PEERS)/mbedtls/library/%.c,aes cipher cipher_wrap gcm platform_util)
PEER_OPTIONS := $(addprefix -I$(PEERS)/,monocypher bearssl/inc bearssl/src mbedtls/include) -Itools/compare \
	-DMBEDTLS_CONFIG_FILE='"mbedtls_config.h"'

$(PEERS)/fetched: tools/compare/fetch.sh
	@$< $(@D) && touch $@

$(BUILD)/%/compared: tools/compare/compare.c $(PEERS)/fetched $(BUILD)/%/libprisec.a $(BUILD)/count.so
	@$(CC_$*) $(LINK_$*) $(SEMIHOSTED) $(PEER_OPTIONS) $< $(PEER_SOURCES) test/support.c tools/qemu/board.c \
		$(@D)/libprisec.a -o $@.elf
	@tools/qemu/run.sh $* $@.elf $(BUILD)/count.so >$@

compare: $(CHIPS:%=$(BUILD)/%/compared)
	@awk -f tools/compare/ratios.awk $^

clean:
	rm -rf $(BUILD)
