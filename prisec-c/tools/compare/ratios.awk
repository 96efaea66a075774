# Prints prisec-c's speed as a multiple of each other library's, from the counts of compare.c on each chip. Fails if it
# is under 0.9 times that of one that runs in constant time. Mbed TLS indexes tables by secrets.
FNR == 1 { folders = split(FILENAME, folder, "/"); chip = folder[folders - 1] }

$3 == "prisec-c" { ours = $4; next }

{
    name = sprintf("%-10s %-18s %-16s", chip, $1, $3)
    if (!(name in line)) order[++rows] = name
    line[name] = line[name] sprintf("  %4d B: %6d / %6d = %.2f", $2, $4, ours, $4 / ours)
    if ($3 != "MbedTLS" && $4 / ours < 0.9) slow = 1
}

END {
    print "The other library's instructions, over those of prisec-c:"
    for (i = 1; i <= rows; i++) print order[i] line[order[i]]
    exit slow || !rows
}
