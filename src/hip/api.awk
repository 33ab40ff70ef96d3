# Turns api.txt into one of its three products:
#
#   awk -v emit=map -v abi=N -f api.awk api.txt     the version script of libamdhip64.so.N
#   awk -v emit=list -v abi=N -f api.awk api.txt    its exports: ENTRY(name, status)
#   awk -v emit=coverage -f api.awk api.txt         docs/reference/coverage.md

function fail(message)
{
	print "api.awk: " message | "cat >&2"
	failed = 1
	exit 1
}

function bad_row(message)
{
	fail(FILENAME ":" FNR ": " message)
}

# A string that sorts hip_7.2 before hip_7.14.
function node_key(version,    part)
{
	split(version, part, /[_.]/)
	return sprintf("k%03d%03d", part[2], part[3])
}

# Fills order[1..n] with the rows of the chosen ABI, by rising key[row], and returns n.
function sort_rows(key, order,    row, i, n)
{
	n = 0
	for (row = 1; row <= rows; row++) {
		if (!index(abis[row], abi))
			continue
		for (i = n++; i > 0 && key[order[i]] > key[row]; i--)
			order[i + 1] = order[i]
		order[i + 1] = row
	}
	return n
}

# As in AMD's libraries, each node inherits from the one before.
function emit_map(    key, order, row, i, n, parent)
{
	for (row = 1; row <= rows; row++)
		key[row] = node_key(node[row])
	n = sort_rows(key, order)

	print "/* " ORIGIN " */"
	for (i = 1; i <= n; i++) {
		row = order[i]
		if (i == 1 || node[row] != node[order[i - 1]])
			print "\n" node[row] " {\nglobal:"
		print "\t" name[row] ";"
		if (i == n || node[row] != node[order[i + 1]]) {
			print (parent == "" ? "local:\n\t*;\n};" : "} " parent ";")
			parent = node[row]
		}
	}
}

function emit_list(    row)
{
	print "/* " ORIGIN " */"
	for (row = 1; row <= rows; row++) {
		if (index(abis[row], abi))
			print "ENTRY(" name[row] ", " status[row] ")"
	}
}

# " (6, 7)" for a row that only those ABIs have.
function abi_note(row,    note)
{
	if (abis[row] == ABIS)
		return ""
	note = abis[row]
	gsub(/./, ", &", note)
	return " (" substr(note, 3) ")"
}

# One wrapped paragraph of the symbols that have this family and status, if there are any.
function emit_paragraph(title, of_family, of_status,    row, line, word, found)
{
	line = "**" title ":**"
	for (row = 1; row <= rows; row++) {
		if (family[row] != of_family || status[row] != of_status)
			continue
		if (found++)
			line = line ","
		else
			print ""
		word = "`" name[row] "`" abi_note(row)
		if (length(line " " word) < 100) {
			line = line " " word
		} else {
			print line
			line = word
		}
	}
	if (found)
		print line "."
}

function emit_counts(title, of_family,    i, row, built, all, line)
{
	line = "| " title " |"
	for (i = 1; i <= length(ABIS); i++) {
		built = all = 0
		for (row = 1; row <= rows; row++) {
			if (index(abis[row], substr(ABIS, i, 1)) &&
			    (!of_family || family[row] == of_family)) {
				all++
				built += (status[row] == "yes")
			}
		}
		line = line " " (all ? built " of " all : "none") " |"
	}
	print line
}

function emit_coverage(    f, i, head, rule)
{
	print "<!-- " ORIGIN " -->"
	print "# Coverage of the HIP API\n"
	print "Femur exports every symbol that AMD's `libamdhip64` does. A function that is not built"
	print "names itself once on stderr and fails. Numbers in brackets are the ABIs that have a"
	print "symbol, where not all do.\n"
	for (i = 1; i <= length(ABIS); i++) {
		head = head " Built in `.so." substr(ABIS, i, 1) "` |"
		rule = rule "--:|"
	}
	print "| Family |" head "\n|---|" rule
	for (f = 1; f <= families; f++)
		emit_counts(family_name[f], f)
	emit_counts("**All**", 0)

	for (f = 1; f <= families; f++) {
		print "\n## " family_name[f]
		emit_paragraph("Built", f, "yes")
		for (i = 1; i <= answers; i++)
			emit_paragraph("Not built; " meaning[answer[i]], f, answer[i])
	}
}

BEGIN {
	ABIS = "567"
	ORIGIN = "Generated from src/hip/api.txt by src/hip/api.awk. Do not edit."

	if (emit !~ /^(map|list|coverage)$/)
		fail("emit must be map, list or coverage")
	if (emit != "coverage" && abi !~ ("^[" ABIS "]$"))
		fail("abi must be one digit of " ABIS)
}

/^#/ || NF == 0 {
	next
}

$1 == "answer" {
	answer[++answers] = $2
	sub(/^answer[ \t]+[^ \t]+[ \t]+/, "")
	meaning[answer[answers]] = $0
	next
}

/^\[.+\]$/ {
	family_name[++families] = substr($0, 2, length($0) - 2)
	next
}

{
	if (NF != 4 || $1 !~ /^[A-Za-z0-9_]+$/)
		bad_row("expected a symbol, its node, its ABIs and its status")
	if (!families)
		bad_row("a row before the first [family]")
	if ($2 !~ /^hip_[0-9]+\.[0-9]+$/)
		bad_row("bad version node " $2)
	if ($3 !~ ("^[" ABIS "]+$"))
		bad_row("the ABIs must be digits of " ABIS)
	if ($4 != "yes" && !($4 in meaning))
		bad_row("unknown status " $4)
	for (i = 1; i <= length($3); i++)
		if (seen[$1, substr($3, i, 1)]++)
			bad_row($1 " is listed twice for one ABI")

	name[++rows] = $1
	node[rows] = $2
	abis[rows] = $3
	status[rows] = $4
	family[rows] = families
}

END {
	if (failed)
		exit 1
	if (emit == "map")
		emit_map()
	else if (emit == "list")
		emit_list()
	else
		emit_coverage()
}
