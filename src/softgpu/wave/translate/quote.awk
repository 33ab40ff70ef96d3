# Makes a C string of the preprocessor's output, without what comes from the system's headers.
/^# [0-9]/ { ours = $0 ~ /softgpu\// }
ours && /^[ \t]*[^# \t]/ {
	gsub(/[ \t]+/, " ")
	gsub(/"/, "\\\"")
	print "\"" $0 " \""
}
