# Turns the simulator's logs of one suite, the node's and then the client's, into a line of NAME=VALUE.
FNR == 1 { firmware = firmware ? "client" : "node" }

$1 == "memory" {
    line = line " " firmware "Flash=" $2 " " firmware "Ram=" ($3 + $4 - (firmware == "client" ? uncharged : 0))
}
$2 == "prisec_speck_rounds" { block = $3 }
$2 == "prisec_run" { cipher = $3; if (firmware == "node") line = line " report=" $3 }
$2 == "prisec_seal" || $2 == "prisec_open" { calls++; cycles[calls] = $3; ciphers[calls] = cipher; status[calls] = $4 }

# For each size the script ends with two opens and two seals, and the first of each changes the key.
END {
    count = split(sizes, size, " ")
    # Before those come empty messages that differ only in their nonces, and so in every secret within the cipher.
    for (at = calls - 4 * count - 100; at < calls - 4 * count; at++) {
        if (ciphers[at] != ciphers[at + 1]) {
            print suite ": its time depends on the data" > "/dev/stderr"
            exit 1
        }
    }
    for (i = 1; i <= count; i++) {
        at = calls - 4 * (count - i + 1)
        if (at < 0 || status[at + 1] + status[at + 2] + status[at + 3] + status[at + 4] != 0) {
            print suite ": a call failed at " size[i] " bytes" > "/dev/stderr"
            exit 1
        }
        line = line " open" size[i] "=" cycles[at + 2] " cold" size[i] "=" cycles[at + 3]
        line = line " seal" size[i] "=" cycles[at + 4] " cipher" size[i] "=" ciphers[at + 4]
    }
    print "suite=" suite " bits=" bits line " block=" (block + 0)
}
