# Turns the simulator's logs of one suite into a line of NAME=VALUE. Each log is named SUITE-RUN.log, and ends with its memory.
function fail(why) {
    print suite ", " run ": " why > "/dev/stderr"
    failed = 1
    exit 1
}

function add(name, value) {
    line = line " " name "=" value
}

# For each size the script ends with two opens and two seals, and the first of each changes the key.
function calls_before(sizes_from_the_end,    at) {
    at = calls - 4 * sizes_from_the_end
    if (at < 0 || status[at + 1] + status[at + 2] + status[at + 3] + status[at + 4] != 0) fail("a call failed")
    return at
}

function plain(    count, size, at, i) {
    count = split(sizes, size, " ")
    # Before those come empty messages that differ only in their nonces, and so in every secret within the cipher.
    for (at = calls - 4 * count - 100; at < calls - 4 * count; at++) {
        if (ciphers[at] != ciphers[at + 1]) fail("its time depends on the data")
    }
    for (i = 1; i <= count; i++) {
        at = calls_before(count - i + 1)
        add("open" size[i], cycles[at + 2])
        add("cold" size[i], cycles[at + 3])
        add("seal" size[i], cycles[at + 4])
        add("cipher" size[i], ciphers[at + 4])
    }
}

# These runs end with 16 bytes and then 64, but for the long one.
function proven(    at) {
    if (status[3] != 0) fail("the message that needs a CHECK did not open")
    if (run == "long") return add("longSeal", cycles[calls_before(1) + 4])
    at = calls_before(2)
    add(run "Open16", cycles[at + 2])
    add(run "Seal16", cycles[at + 4])
    add(run "Seal64", cycles[calls_before(1) + 4])
}

FNR == 1 { run = FILENAME; gsub(/^.*-|\.log$/, "", run); calls = 0 }

$2 == "prisec_speck_rounds" { block = $3 }
$2 == "prisec_run" { cipher = $3; if (run == "node") add("report", $3) }
$2 == "prisec_seal" || $2 == "prisec_open" { calls++; cycles[calls] = $3; ciphers[calls] = cipher; status[calls] = $4 }

$1 == "memory" {
    if (run == "node") {
        add("nodeFlash", $2)
        add("nodeRam", $3 + $4)
    } else if (run == "plain") {
        plain()
    } else {
        proven()
    }
    if (run == "proven") {
        add("clientFlash", $2)
        add("clientRam", $3 + $4 - uncharged)
        stack = $4
    }
    if (run == "long") add("longStack", $4 - stack)
}

END { if (!failed) print "suite=" suite " bits=" bits line " block=" (block + 0) }
