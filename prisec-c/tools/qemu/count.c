/* A plug-in for QEMU 7 that counts the instructions between the firmware's marks, which counting.h declares.
 *
 * Each report is a line on standard error: the count, and a digest of every address that was executed, read or
 * written. Code whose path and addresses depend on no secret gives the same line for every secret. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Debian ships no qemu-plugin.h. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
enum { NO_REGISTERS = 0, READS_AND_WRITES = 3 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *, void (*)(unsigned, void *), int flags, void *);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *, void (*)(unsigned, uint32_t, uint64_t, void *),
                                      int flags, int accesses, void *);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *, size_t index);
const char *qemu_plugin_insn_symbol(const struct qemu_plugin_insn *);

const int qemu_plugin_version = 1;

/* Instructions that QEMU runs in one go. Only the last can be a branch. */
typedef struct {
    uint64_t address, instructions;
} block;

static bool counting;
static uint64_t count, digest;

static void note(uint64_t address) {
    digest = (digest ^ digest >> 32 ^ address) * 0x9E3779B97F4A7C15U;
}

static void on_block(unsigned cpu, void *data) {
    const block *run = data;
    if (counting) {
        count += run->instructions;
        note(run->address);
    }
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *unused) {
    if (counting) {
        note(address);
    }
}

static void on_start(unsigned cpu, void *unused) {
    counting = true;
}

static void on_stop(unsigned cpu, void *unused) {
    counting = false;
}

static void on_report(unsigned cpu, void *unused) {
    fprintf(stderr, "%" PRIu64 " %016" PRIx64 "\n", count, digest);
    count = digest = 0;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *code) {
    static const struct {
        const char *name;
        void (*action)(unsigned, void *);
    } marks[] = {{"start_counting", on_start}, {"stop_counting", on_stop}, {"report_count", on_report}};
    const char *function = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(code, 0));
    for (size_t i = 0; function && i < sizeof marks / sizeof *marks; i++) {
        if (strcmp(function, marks[i].name) == 0) {
            qemu_plugin_register_vcpu_tb_exec_cb(code, marks[i].action, NO_REGISTERS, NULL);
            return;
        }
    }
    block *run = malloc(sizeof *run);
    *run = (block){qemu_plugin_tb_vaddr(code), qemu_plugin_tb_n_insns(code)};
    qemu_plugin_register_vcpu_tb_exec_cb(code, on_block, NO_REGISTERS, run);
    for (size_t i = 0; i < run->instructions; i++) {
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(code, i), on_access, NO_REGISTERS, READS_AND_WRITES,
                                         NULL);
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
