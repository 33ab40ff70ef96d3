# Turns each CALL line of src/hip/callsN.inc into a function whose parameters are its own variables.
/^CALL/ && !/\(void\)/ {
	split($0, part, /[()]/)
	sub(/,.*/, "", part[2])
	count = split(part[3], declared, ", ")
	split(part[5], names, ", ")
	printf "TRY(%s, (%s),", part[2], part[5]
	for (i = 1; i <= count; i++) {
		if (declared[i] !~ /\*/)
			sub(/^const /, "", declared[i])
		printf " %s; FILL(%s, \"%s\");", declared[i], names[i], declared[i]
	}
	print ")"
}
