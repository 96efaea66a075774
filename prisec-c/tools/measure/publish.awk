# Copies the second file, the evidence or the manual, with the figures of the first in place of the old ones.
function thousands(number) {
    return number < 1000 ? number : sprintf("%s,%03d", thousands(int(number / 1000)), number % 1000)
}

# `study` is the row's source, platform and implementation.
function row(study, n, locator, metric, bytes, value, unit,    suite, cipher, mode) {
    suite = figure[n, "suite"]
    mode = suite ~ /GCM/ ? "GCM" : suite ~ /CCM/ ? "CCM" : "AEAD"
    cipher = suite ~ /^AES/ ? "AES" : suite ~ /^SPECK/ ? "Speck128" : suite ~ /^CHACHA/ ? "ChaCha20-Poly1305" : \
        suite ~ /^ASCON/ ? "Ascon-AEAD128" : suite
    print study ",simulated: " locator ",estimated," cipher "," figure[n, "bits"] "," mode "," metric "," bytes "," \
        value "," unit
}

function measured(n, name) {
    if (!(figure[n, name] > 0)) {
        print figure[n, "suite"] " has no figure " name > "/dev/stderr"
        exit 1
    }
    return figure[n, name]
}

function times(study, n, prefix, unit,    i, bytes, two_tags) {
    for (i = 1; i <= count; i++) {
        row(study, n, "prisec_seal", "time", size[i], measured(n, prefix "seal" size[i]), unit)
    }
    for (i = 1; i <= count; i++) {
        row(study, n, "prisec_open", "open time", size[i], measured(n, prefix "open" size[i]), unit)
    }
    for (bytes = 16; bytes <= 64; bytes += 48) {
        two_tags = measured(n, prefix "fourSlotsSeal" bytes) - measured(n, prefix "provenSeal" bytes)
        row(study, n, "one proof tag", "proof time", bytes, int(two_tags / 2), unit)
    }
}

function uno(    study, n) {
    study = "prisec-avr,arduino-uno,prisec-c"
    for (n = 1; n <= suites; n++) {
        times(study, n, "", "cycles")
        row(study, n, "a writer and reader", "flash", "", measured(n, "clientFlash"), "B")
        row(study, n, "a writer and reader", "RAM", "", measured(n, "clientRam"), "B")
    }
    for (n = 1; n <= suites; n++) {
        row(study " (sending only)", n, "a node that reports", "flash", "", measured(n, "nodeFlash"), "B")
        row(study " (sending only)", n, "a node that reports", "RAM", "", measured(n, "nodeRam"), "B")
    }
}

function qemu(chip,    study, n) {
    study = "prisec-qemu," chip ",prisec-c"
    for (n = 1; n <= suites; n++) {
        times(study, n, chip ".", "instructions")
    }
    for (n = 1; n <= suites; n++) {
        if (figure[n, "suite"] ~ /^AES/) times(study " with an AES engine", n, chip ".engine.", "instructions")
    }
}

# A table of the engine's figures has only the suites that use it.
function table(names,    name, columns, n, i, line) {
    columns = split(names, name, " ")
    for (n = 1; n <= suites; n++) {
        if (names ~ /engine/ && figure[n, "suite"] !~ /^AES/) continue
        line = "| " figure[n, "suite"]
        for (i = 1; i <= columns; i++) {
            if (figure[n, name[i]] == "") measured(n, name[i])
            line = line " | " thousands(figure[n, name[i]])
        }
        print line " |"
    }
}

BEGIN { count = split(sizes, size, " ") }

# Each line of figures starts with its suite.
NR == FNR {
    if (!($1 in place)) place[$1] = ++suites
    for (i = 1; i <= NF; i++) {
        split($i, pair, "=")
        figure[place[$1], pair[1]] = pair[2]
    }
    next
}

# Studies are trusted in the file's order, so ours come first.
FILENAME ~ /csv$/ {
    if ($0 !~ /^prisec-(avr|qemu),/) print
    if (FNR == 1) {
        uno()
        qemu("cortex-m0")
        qemu("cortex-m4")
        qemu("rv32")
    }
    next
}

# In the manual, a comment names the columns of the table under it.
/^<!-- measured: / { columns = $0; gsub(/^<!-- measured: | -->$/, "", columns) }
columns && /^\|-/ { print; table(columns); columns = ""; replacing = 1; next }
replacing && /^\|/ { next }
{ replacing = 0; print }
