# Reads docs/reference/compatibility.md, differences.txt, Femur's answers and then AMD's. Each answer
# that differs must have a row in differences.txt, and each row must be described on the page.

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

file == 1 && /^\|/ {
	tables = tables $0 "\n"
}

file == 2 && /^[^#]/ {
	if (split($0, cells, / +\| /) != 3)
		complain("this row does not have three cells: " $0)
	else if (!index(tables, cells[3]))
		complain("compatibility.md does not describe " cells[2] " as " cells[3])
	if (index(cells[1], abi))
		uses[cells[2]] = 0
}

file == 3 {
	femur[FNR] = $0
	facts = FNR
}

file == 4 {
	amd_facts = FNR
	split(femur[FNR], ours, FS)
	if (ours[1] != $1)
		complain("the facts are out of step at " $1)
	if (ours[2] "" == $2 "")
		next
	differing++
	listed = 0
	# An attribute that only a later release answers cannot break a program.
	if ($1 ~ /^attribute / && $2 == "hipErrorInvalidValue")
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
