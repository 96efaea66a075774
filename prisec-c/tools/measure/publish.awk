# Copies the second file, the evidence or the manual, with the figures of the first in place of the old ones.
function thousands(number) {
    return number < 1000 ? number : sprintf("%s,%03d", thousands(int(number / 1000)), number % 1000)
}

function row(n, implementation, locator, metric, bytes, value, unit,    suite, cipher, mode) {
    suite = figure[n, "suite"]
    mode = suite ~ /GCM/ ? "GCM" : suite ~ /CCM/ ? "CCM" : "AEAD"
    cipher = suite ~ /^AES/ ? "AES" : suite ~ /^SPECK/ ? "Speck128" : suite ~ /^CHACHA/ ? "ChaCha20-Poly1305" : \
        suite ~ /^ASCON/ ? "Ascon-AEAD128" : suite
    print "prisec-avr,arduino-uno," implementation ",simulated: " locator ",estimated," cipher "," figure[n, "bits"] \
        "," mode "," metric "," bytes "," value "," unit
}

function evidence(    n, i) {
    for (n = 1; n <= suites; n++) {
        for (i = 1; i <= count; i++) {
            row(n, "prisec-c", "prisec_seal", "time", size[i], figure[n, "seal" size[i]], "cycles")
        }
        row(n, "prisec-c", "a writer and reader", "flash", "", figure[n, "clientFlash"], "B")
        row(n, "prisec-c", "a writer and reader", "RAM", "", figure[n, "clientRam"], "B")
    }
    for (n = 1; n <= suites; n++) {
        row(n, "prisec-c (sending only)", "a node that reports", "flash", "", figure[n, "nodeFlash"], "B")
        row(n, "prisec-c (sending only)", "a node that reports", "RAM", "", figure[n, "nodeRam"], "B")
    }
}

function table(names,    name, columns, n, i, line) {
    columns = split(names, name, " ")
    for (n = 1; n <= suites; n++) {
        line = "| " figure[n, "suite"]
        for (i = 1; i <= columns; i++) {
            line = line " | " thousands(figure[n, name[i]])
        }
        print line " |"
    }
}

BEGIN { count = split(sizes, size, " ") }

NR == FNR {
    suites++
    for (i = 1; i <= NF; i++) {
        split($i, pair, "=")
        figure[suites, pair[1]] = pair[2]
    }
    next
}

# Studies are trusted in the file's order, so ours comes first.
FILENAME ~ /csv$/ {
    if ($0 !~ /^prisec-avr,/) print
    if (FNR == 1) evidence()
    next
}

# In the manual, a comment names the columns of the table under it.
/^<!-- measured: / { columns = $0; gsub(/^<!-- measured: | -->$/, "", columns) }
columns && /^\|-/ { print; table(columns); columns = ""; replacing = 1; next }
replacing && /^\|/ { next }
{ replacing = 0; print }
