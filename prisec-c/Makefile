# make          the static library, for this machine
# make test     the tests and the conformance kit, under the address and undefined-behaviour sanitisers
# make test-avr the tests on a simulated ATmega328P           (gcc-avr, avr-libc, libsimavr-dev)
# make test-qemu the tests on a Cortex-M0, a Cortex-M4 and an RV32IMC under QEMU (.ci/c names the packages)
# make measure  what each suite costs on those four chips, as evidence rows
# make packages tries the CMake and Arduino packages         (cmake, arduino-builder, arduino-core-avr)
# make lint                                                   (cppcheck)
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

# The 32-bit chips. QEMU's boards for the two Cortex-M have memory at the same addresses.
CHIPS := cortex-m0 cortex-m4 rv32
BARE := --specs=picolibc.specs $(SECTIONS)
CC_cortex-m0 := arm-none-eabi-gcc -mthumb -mcpu=cortex-m0 $(BARE)
CC_cortex-m4 := arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 $(BARE)
CC_rv32 := riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 $(BARE)
memory = -Wl,--defsym=__flash=$(1),--defsym=__flash_size=256K,--defsym=__ram=$(2),--defsym=__ram_size=16K
LINK_cortex-m0 := $(call memory,0,0x20000000)
LINK_cortex-m4 := $(LINK_cortex-m0)
LINK_rv32 := $(call memory,0x80000000,0x80100000)
SEMIHOSTED := --oslib=semihost --crt0=semihost -Wl,--gc-sections,--defsym=__stack_size=4K

objects = $(patsubst %,$(BUILD)/$(1)/%.o,$(2))
SUPPORT := test/support.c test/jsonl.c test/peer.c
TESTS := $(patsubst test/%_test.c,%,$(wildcard test/*_test.c))

KIT := ../conformance
INPUT_suites := $(KIT)/vectors/known-answers.jsonl $(VECTORS:=/aead.jsonl)
INPUT_frames := $(KIT)/vectors/frames.jsonl $(VECTORS:=/envelopes.jsonl)
INPUT_proofs := $(KIT)/vectors/proofs.jsonl $(VECTORS:=/proofs.jsonl)
INPUTS := $(INPUT_suites) $(INPUT_frames) $(INPUT_proofs)

.PHONY: all test test-avr test-qemu without-sha256 conformance fuzz measure check-measurements packages lint clean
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

$(eval $(call target,host,$(CC) $(STRICT) $(CFLAGS),$(AR)))
$(eval $(call target,checked,$(CC) $(CHECKED),$(AR)))
$(eval $(call target,avr,$(AVR),avr-gcc-ar,$(ASSEMBLY)))

# The folder, the chip, and more options.
define board
$(call target,$(1),$(CC_$(2)) $(STRICT) -Wconversion $(3),$(AR))
$(BUILD)/$(1)/%.elf: $(call objects,$(1),%.c $(SUPPORT) tools/qemu/board.c) $(BUILD)/$(1)/libprisec.a
	@$(CC_$(2)) $(LINK_$(2)) $(SEMIHOSTED) $$(filter %.o,$$^) $$(filter %.a,$$^) -o $$@
$(BUILD)/$(1)/%.counts: $(BUILD)/$(1)/%.elf $(BUILD)/count.so tools/qemu/run.sh
	@tools/qemu/run.sh $(2) $$< $(BUILD)/count.so >$$@
$(1)-%: $(BUILD)/$(1)/test/%_test.elf $(INPUTS)
	@result=$$$$(cat /dev/null $$(INPUT_$$*) | tools/qemu/run.sh $(2) $$< 2>$$<.log); status=$$$$?; \
	echo "$(1), $$*: $$$$result"; [ $$$$status = 0 ] || cat $$<.log; exit $$$$status
endef

$(foreach chip,$(CHIPS),$(eval $(call board,$(chip),$(chip))))
$(foreach chip,$(CHIPS),$(eval $(call board,$(chip).engine,$(chip),-DPRISEC_AES_ENGINE)))

# ---- Tests ----

$(BUILD)/checked/%.run: $(call objects,checked,%.c $(SUPPORT)) $(BUILD)/checked/libprisec.a
	@$(CC) $(CHECKED) $(filter %.o,$^) $(filter %.a,$^) -o $@

$(BUILD)/avr/%.elf: $(call objects,avr,%.c $(SUPPORT)) $(BUILD)/avr/libprisec.a
	@$(AVR) $^ -o $@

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

test: $(TESTS:%=host-%) without-sha256 conformance fuzz
test-avr: $(TESTS:%=avr-%)
test-qemu: $(foreach chip,$(CHIPS),$(TESTS:%=$(chip)-%))

host-%: $(BUILD)/checked/test/%_test.run $(INPUTS)
	@result=$$(cat /dev/null $(INPUT_$*) | $<); status=$$?; echo "host, $*: $$result"; exit $$status

avr-%: $(BUILD)/avr/test/%_test.elf $(BUILD)/simulate $(INPUTS)
	@result=$$(cat /dev/null $(INPUT_$*) | $(BUILD)/simulate $< 2>$<.log); status=$$?; \
	echo "ATmega328P, $*: $$result"; [ $$status = 0 ] || cat $<.log; exit $$status

fuzz: $(BUILD)/checked/test/fuzz.run
	@$< $(FUZZ_STEPS)

lint:
	@cppcheck --quiet --error-exitcode=1 --std=c99 --enable=warning,style,performance,portability --inline-suppr \
		-Isrc -UPRISEC_NAME_BYTES -U__ASSEMBLER__ -U__cplusplus src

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

clean:
	rm -rf $(BUILD)
