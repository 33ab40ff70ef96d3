# Reads docs/reference/compatibility.md, then Femur's answers, then AMD's. A row of the page's tables has the
# ABIs, then in backquotes how the facts that differ begin.

function complain(text)
{
	print text
	failed = 1
}

BEGIN {
	FS = "\t"
}

FNR == 1 {
	file++
}

file == 1 && split($0, cells, "|") > 3 && cells[2] ~ /^[ 0-9,]+$/ && index(cells[2], abi) {
	count = split(cells[3], parts, "`")
	for (i = 2; i < count; i += 2)
		uses[parts[i]] = 0
}

file == 2 {
	femur[FNR] = $0
	facts = FNR
}

file == 3 {
	amd_facts = FNR
	split(femur[FNR], ours, FS)
	if (ours[1] != $1)
		complain("the facts are out of step at " $1)
	if (ours[2] "" == $2 "")
		next
	differing++
	listed = 0
	# An attribute that only a later release answers cannot break a program.
	if (abi < 7 && $1 ~ /^attribute / && $2 == "hipErrorInvalidValue")
		next
	for (start in uses) {
		if (index($1, start) == 1 || index($1, " " start " "))
			listed = ++uses[start]
	}
	if (!listed)
		complain($1 ": Femur gives " ours[2] ", AMD " $2)
}

END {
	if (facts < 1000 || facts != amd_facts)
		complain("Femur gave " facts " facts, AMD " amd_facts)
	for (start in uses) {
		if (!uses[start])
			complain(start " is listed, but does not differ")
	}
	print facts " facts compared, of which " differing " differ"
	exit failed
}
