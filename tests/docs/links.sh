#!/usr/bin/env bash
# Every relative link in the manual leads to a file, and every anchor to a heading.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands python3
links=(python3 "$SRCDIR/tests/docs/links.py")

succeeds "${links[@]}" "$SRCDIR"
says out '^[1-9][0-9]+ links checked$'

# The check itself notices a missing file and a missing heading, and nothing else.
mkdir -p "$work/docs/guide"
cat >"$work/README.md" <<'END'
# Using `femur run`
[a](#using-femur-run) [b](docs/guide/page.md#title) [c](https://example.org/none.md)
[d](docs/page.md) [e](docs/guide/page.md#comment)
END
cat >"$work/docs/guide/page.md" <<'END'
# Title
```sh
# comment
```
[f](../../README.md) [g](#none)
END
exits 1 "${links[@]}" "$work"
says out 'broken link' 3
says out 'broken link: (docs/page.md|docs/guide/page.md#comment|#none)$' 3
