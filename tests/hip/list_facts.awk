# From AMD's preprocessed header: FIELD(name) for the fields of hipDeviceProp_t, or ATTRIBUTE(name).

/^typedef struct hipDeviceProp_t/ {
	in_properties = 1
	next
}

/^ *}/ {
	in_properties = 0
}

emit == "properties" && in_properties && sub(/(\[.*\])?;.*/, "") && $NF !~ /[Rr]eserved$/ {
	sub(/^\*/, "", $NF)
	print "FIELD(" $NF ")"
}

emit == "attributes" && sub(/^ *hipDeviceAttribute/, "") && sub(/[ ,=].*|$/, "") && !/Begin|End$|_t/ {
	print "ATTRIBUTE(" $0 ")"
}
