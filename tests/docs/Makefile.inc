TESTS += tests/docs/links.sh
EXTRA_DIST += tests/docs/links.sh tests/docs/links.py
