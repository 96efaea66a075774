# Reads the counts of constant_time.c. Lines with one label must be equal, unless they are of a leak made on purpose.
!($1 in first) { first[$1] = $0 }
$0 != first[$1] { differs[$1] = 1 }
NF != 3 || $2 == 0 { wrong = wrong " " $1 }

END {
    for (label in first) {
        if ((label ~ /^leak/) != (label in differs)) wrong = wrong " " label
        labels++
    }
    if (!("leak-by-branch" in first)) wrong = wrong " (it did not finish)"
    print chip ", constant time: " (wrong ? "FAILED for" wrong : labels - 2 " calls leave one trace for all secrets")
    exit wrong != ""
}
