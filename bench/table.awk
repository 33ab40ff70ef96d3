# From lines of column, row, least and median: a table of each cell's best round.

function cell(column, row,    unit)
{
	if (!((column, row) in median))
		return "-"
	unit = median[column, row] >= 1e6 ? 1e6 : median[column, row] >= 1e4 ? 1e3 : 1
	return sprintf("%.1f (%.1f) %s", median[column, row] / unit, least[column, row] / unit,
		       unit == 1e6 ? "ms" : unit == 1e3 ? "us" : "ns")
}

BEGIN {
	FS = "\t"
	FORMAT = "%-40s %20s %20s %20s %11s\n"
}

$1 == "Femur" && !(($1, $2) in median) {
	rows[++count] = $2
}

{
	if (!(($1, $2) in median) || $4 < median[$1, $2])
		median[$1, $2] = $4
	if (!(($1, $2) in least) || $3 < least[$1, $2])
		least[$1, $2] = $3
}

END {
	print "Host cost on the software GPU, with kernels not executed: median (least)"
	printf FORMAT, "", "Femur", "peer", "bare HSA", "peer/Femur"
	for (i = 1; i <= count; i++) {
		row = rows[i]
		printf FORMAT, row, cell("Femur", row), cell("peer", row),
		       cell("floor", row ~ /[Ll]aunch/ ? "launch" : row),
		       sprintf("%.1f", median["peer", row] / median["Femur", row])
	}
}
