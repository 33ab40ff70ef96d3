# From a record with marks: for each row, what one more step adds to each count. That is the least,
# the middle and the most of three tries, since rings are tidied only now and then.

function report(    i, a, b, c, least, most)
{
	for (i = 1; i in kinds; i++) {
		a = found[0, kinds[i]]; b = found[1, kinds[i]]; c = found[2, kinds[i]]
		least = a < b ? (a < c ? a : c) : (b < c ? b : c)
		most = a > b ? (a > c ? a : c) : (b > c ? b : c)
		print row, kinds[i], least / steps, (a + b + c - least - most) / steps, most / steps
	}
	split("", found)
}

function add(what)
{
	found[try, what] += sign
}

BEGIN {
	OFS = "\t"
	try = 0
	split("packets,signals,system fences,agent fences,doorbells,DMA commands,driver calls," \
	      "allocations", kinds, ",")
}

$1 == "mark" {
	if (sign > 0 && !(try = (try + 1) % 3))
		report()
	sign = !$2 ? 0 : sign < 0 ? 1 : -1
	if (sign < 0)
		steps = $2
	row = $0
	sub(/^mark [0-9]+ /, "", row)
}

$1 == "packet" {
	add("packets")
	for (i = 2; i <= NF; i++) {
		if ($i == "signal=1")
			add("signals")
		else if ($i ~ /^(acquire|release)=(system|agent)$/)
			add(substr($i, 9) " fences")
	}
}

$1 == "doorbell" { add("doorbells") }
$1 == "sdma" { add("DMA commands") }
$1 == "sdma" && /type=atomic/ { add("signals") }
$1 == "allocation" { add("allocations") }
# How often a thread goes to sleep or is woken, through calls 0xc and 0xa, depends on timing.
$1 == "call" && $2 !~ /=0x0?[ac]$/ { add("driver calls") }
