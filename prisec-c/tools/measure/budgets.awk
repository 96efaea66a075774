# Prints some figures beside the most that each may be, and fails if one is over.
function within(suite, name, most, what,    value) {
    value = figure["suite=" suite, name]
    printf "%6d of %5d  %s\n", value, most, what
    if (!(value > 0 && value <= most)) over = 1
}

function aes(chip, gcm, ccm) {
    within("AES-128-GCM", chip ".seal16", gcm, "instructions to seal 16 bytes in AES-128-GCM on " chip)
    within("AES-128-CCM-8", chip ".seal16", ccm, "in AES-128-CCM-8")
}

{
    for (i = 2; i <= NF; i++) {
        split($i, pair, "=")
        figure[$1, pair[1]] = pair[2] + 0
    }
}

END {
    cheapest = "SPECK128-128-CCM-8"
    # Only GCM calls the rounds as C would.
    within("SPECK128-128-GCM", "block", 2597, "cycles for a block of SPECK128 on the UNO")
    within(cheapest, "seal16", 16000, "cycles for a whole prisec_seal of 16 plain bytes")
    within(cheapest, "provenSeal16", 80000, "cycles to seal 16 bytes for one reader, with two proof tags")
    within(cheapest, "nodeFlash", 3072, "bytes of flash for a node that only sends")
    within(cheapest, "nodeRam", 400, "bytes of RAM for it, with the stack")
    within(cheapest, "clientFlash", 12288, "bytes of flash for a writer and reader")
    within(cheapest, "clientRam", 1280, "bytes of RAM for it, with the stack")
    aes("cortex-m0", 15000, 24000)
    aes("cortex-m4", 9000, 17000)
    aes("rv32", 11500, 19000)
    exit over
}
