# Compares the lines of `bench/run counts` with counts.txt, and Femur's with the peer's.
# The numbers in counts.txt are those of a gfx90a, so they are ignored if other_gpu is set.

function complain(text)
{
	print row ": " text
	failed = 1
}

# A ring is tidied once in many steps, which leaves fractions.
function at_most(what, own, peers)
{
	if (own > peers + 0.5)
		complain(sprintf("%s %s, where the peer has %s", own, what, peers))
}

function compare(what)
{
	at_most(what, own(what), peer(what))
}

function own(what) { return found["Femur", row, what] }
function peer(what) { return found["peer", row, what] }

BEGIN {
	split("packets,signals,system fences,agent fences,doorbells,DMA commands,driver calls," \
	      "allocations", kinds, ",")
}

FNR == NR {
	if (split($0, parts, / *\| */) == 3) {
		wanted[parts[1]] = parts[2]
		allowance[parts[1]] = parts[3]
	}
	next
}

{
	split($0, fields, "\t")
	found[fields[2], fields[3], fields[4]] = fields[6]
}

END {
	for (row in wanted) {
		if (!(("Femur", row, "packets") in found)) {
			if (openmp || row !~ /^OpenMP/)
				complain("not counted")
			continue
		}
		split(wanted[row], numbers, " ")
		for (i = 1; !other_gpu && i in kinds; i++) {
			if (numbers[i] != "-" && (own(kinds[i]) - numbers[i]) ^ 2 > 0.1)
				complain(own(kinds[i]) " " kinds[i] ", not " numbers[i])
		}
		at_most("commands", own("packets") + own("DMA commands"),
			peer("packets") + peer("DMA commands"))
		if (own("driver calls") > 0)
			compare("driver calls")
		# A copy by DMA has no fences, its doorbell is ROCr's, and its signal may be a mere write.
		if (peer("DMA commands") > own("DMA commands"))
			continue
		compare("signals")
		compare("doorbells")
		at_most("system fences", own("system fences") - allowance[row], peer("system fences"))
		at_most("fences", own("system fences") + own("agent fences") - allowance[row],
			peer("system fences") + peer("agent fences"))
	}
	exit failed
}
