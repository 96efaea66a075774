# Prints the cheapest suite's figures beside the most that each may be, and fails if one is over.
function within(name, most, what) {
    printf "%6d of %5d  %s\n", figure[name], most, what
    if (!(figure[name] > 0 && figure[name] <= most)) over = 1
}

$1 == "suite=SPECK128-128-CCM-8" {
    for (i = 1; i <= NF; i++) {
        split($i, pair, "=")
        figure[pair[1]] = pair[2] + 0
    }
}

# Only GCM calls the rounds as C would.
$1 == "suite=SPECK128-128-GCM" && $NF ~ /^block=/ { block = substr($NF, 7) + 0 }

END {
    figure["block"] = block
    within("block", 2597, "cycles for a block of SPECK128")
    within("seal16", 16000, "cycles for a whole prisec_seal of 16 plain bytes")
    within("provenSeal16", 80000, "cycles to seal 16 bytes for one reader, with two proof tags")
    within("nodeFlash", 3072, "bytes of flash for a node that only sends")
    within("nodeRam", 400, "bytes of RAM for it, with the stack")
    within("clientFlash", 12288, "bytes of flash for a writer and reader")
    within("clientRam", 1280, "bytes of RAM for it, with the stack")
    exit over
}
