/* Runs firmware on a simulated ATmega328P at 16 MHz.
 *
 *   simulate FIRMWARE.elf [--seconds N] [--ram BYTES] [--eeprom FILE] [--time FUNCTION]...
 *
 * The serial port goes to standard output. So does GPIOR2, and GPIOR1 reads standard input, with GPIOR0 set at its
 * end. Standard error gets these lines:
 *
 *   call FUNCTION CYCLES RESULT   for each call of a timed function, from its call to its return
 *   serial SECONDS                when the serial port starts after a pause
 *   memory FLASH STATIC STACK     at the end, in bytes
 *
 * --ram gives the chip more than its 2,048 bytes. The firmware must be linked with __stack at their end.
 *
 * It ends with the status that main returns, or with 0 after N simulated seconds. */
#include <simavr/avr_eeprom.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HERTZ = 16000000, EEPROM_BYTES = 1024, RAM_START = 0x100, MOST_TIMERS = 8, BROKEN = 99 };
enum { GPIOR0 = 0x3E, GPIOR1 = 0x4A, GPIOR2 = 0x4B };
enum { OUT_MASK = 0xFE0F, OUT_SPH = 0xBE0E, OUT_SPL = 0xBE0D };

typedef struct {
    const char *name;
    uint32_t address;
    unsigned entry_stack; /* 0 while it is not running */
    avr_cycle_count_t started;
} timer;

static timer timers[MOST_TIMERS];
static int timer_count;

static void fail(const char *what, const char *subject) {
    fprintf(stderr, "simulate: %s %s\n", what, subject);
    exit(BROKEN);
}

static uint32_t address_of(const elf_firmware_t *firmware, const char *name) {
    for (uint32_t i = 0; i < firmware->symbolcount; i++) {
        if (strcmp(firmware->symbol[i]->symbol, name) == 0) {
            return firmware->symbol[i]->addr;
        }
    }
    fail("the firmware has no symbol", name);
    return 0;
}

static uint8_t on_input(avr_t *avr, avr_io_addr_t address, void *unused) {
    fflush(stdout);
    int byte = getchar();
    avr->data[GPIOR0] = byte == EOF;
    return (uint8_t)byte;
}

static void on_output(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *unused) {
    putchar(byte);
}

static void on_serial(avr_irq_t *irq, uint32_t byte, void *chip) {
    static avr_cycle_count_t last;
    avr_cycle_count_t now = ((avr_t *)chip)->cycle;
    if (!last || now - last > HERTZ / 10) {
        fprintf(stderr, "serial %.3f\n", (double)now / HERTZ);
    }
    last = now;
    putchar((int)byte);
}

static void log_errors(avr_t *avr, int level, const char *format, va_list arguments) {
    if (level <= LOG_ERROR) {
        vfprintf(stderr, format, arguments);
    }
}

static void skip_sleep(avr_t *avr, avr_cycle_count_t cycles) {}

static void connect_ports(avr_t *avr) {
    uint32_t no_echo = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_echo);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_serial, avr);
    avr_register_io_read(avr, GPIOR1, on_input, NULL);
    avr_register_io_write(avr, GPIOR2, on_output, NULL);
    avr->sleep = skip_sleep;
}

static void move_eeprom(avr_t *avr, const char *path, int saving) {
    uint8_t bytes[EEPROM_BYTES];
    avr_eeprom_desc_t eeprom = {bytes, 0, sizeof bytes};
    FILE *file = path ? fopen(path, saving ? "wb" : "rb") : NULL;
    if (path && saving) {
        avr_ioctl(avr, AVR_IOCTL_EEPROM_GET, &eeprom);
        if (!file || fwrite(eeprom.ee, sizeof bytes, 1, file) != 1) {
            fail("cannot write", path);
        }
    } else if (file && fread(bytes, sizeof bytes, 1, file) == 1) {
        avr_ioctl(avr, AVR_IOCTL_EEPROM_SET, &eeprom);
    }
    if (file) {
        fclose(file);
    }
}

static void watch_timers(const avr_t *avr, unsigned stack, avr_cycle_count_t before_last_instruction) {
    for (timer *t = timers; t < timers + timer_count; t++) {
        if (t->entry_stack && stack > t->entry_stack) {
            fprintf(stderr, "call %s %llu %d\n", t->name, (unsigned long long)(avr->cycle - t->started), avr->data[24]);
            t->entry_stack = 0;
        } else if (!t->entry_stack && avr->pc == t->address) {
            t->entry_stack = stack;
            t->started = before_last_instruction;
        }
    }
}

/* Returns the lowest that the stack pointer went. */
static unsigned run(avr_t *avr, uint32_t exit_address, avr_cycle_count_t last_cycle) {
    unsigned lowest = avr->ramend;
    int half_moved = 0;
    while (avr->pc != exit_address && avr->cycle < last_cycle) {
        unsigned opcode = (avr->flash[avr->pc] | avr->flash[avr->pc + 1] << 8) & OUT_MASK;
        avr_cycle_count_t before = avr->cycle;
        int state = avr_run(avr);
        if (state == cpu_Crashed || state == cpu_Done) {
            fail("the firmware", "crashed or halted");
        }
        /* Between the writes of its two halves, the stack pointer means nothing. */
        half_moved = opcode == OUT_SPH || (half_moved && opcode != OUT_SPL);
        if (!half_moved) {
            unsigned stack = avr->data[R_SPL] | avr->data[R_SPH] << 8;
            lowest = stack < lowest ? stack : lowest;
            watch_timers(avr, stack, before);
        }
    }
    return lowest;
}

int main(int argc, char **argv) {
    static elf_firmware_t firmware;
    const char *eeprom = NULL;
    double seconds = 0;
    int ram = 2048;
    avr_global_logger_set(log_errors);
    if (argc % 2 || elf_read_firmware(argv[1], &firmware) != 0) {
        fail("usage:", "simulate FIRMWARE.elf [--seconds N] [--ram BYTES] [--eeprom FILE] [--time FUNCTION]...");
    }
    for (int i = 2; i < argc; i += 2) {
        if (strcmp(argv[i], "--seconds") == 0) {
            seconds = strtod(argv[i + 1], NULL);
        } else if (strcmp(argv[i], "--ram") == 0) {
            ram = atoi(argv[i + 1]);
        } else if (strcmp(argv[i], "--eeprom") == 0) {
            eeprom = argv[i + 1];
        } else if (strcmp(argv[i], "--time") == 0 && timer_count < MOST_TIMERS) {
            timers[timer_count++] = (timer){argv[i + 1], address_of(&firmware, argv[i + 1]), 0, 0};
        } else {
            fail("unknown option, or too many of it:", argv[i]);
        }
    }

    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    avr->ramend = (uint16_t)(RAM_START + ram - 1);
    avr_init(avr);
    firmware.frequency = HERTZ;
    avr_load_firmware(avr, &firmware);
    connect_ports(avr);
    move_eeprom(avr, eeprom, 0);
    uint32_t exit_address = address_of(&firmware, "_exit");
    unsigned lowest = run(avr, exit_address, (avr_cycle_count_t)((seconds > 0 ? seconds : 600) * HERTZ));
    move_eeprom(avr, eeprom, 1);

    unsigned fixed = firmware.datasize + firmware.bsssize;
    fprintf(stderr, "memory %u %u %u\n", firmware.flashsize, fixed, avr->ramend - lowest);
    if (lowest + 1 < RAM_START + fixed) {
        fail("the stack ran into", "the variables");
    }
    if (avr->pc != exit_address && seconds <= 0) {
        fail("the firmware", "was still running after ten simulated minutes");
    }
    return avr->pc == exit_address ? avr->data[24] : 0;
}
