#!/bin/sh
# Makes Krunk's word lists from Debian's wamerican, wamerican-huge, wamerican-insane and
# wbritish-insane (2020.12.07). The argument is the root under which they are installed, if not /.
# Other lists are another game: each validator holds the Merkle roots of its own, which its tests print.
set -eu
export LC_ALL=C
share=$(cd "${1:-/}" && pwd)/usr/share
cd "$(dirname "$0")/../games/krunk/words"

roman='m{0,3}(cm|cd|d?c{0,3})(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})'

# Keeps the five-letter words of standard input. The arguments are further grep options for words to leave out.
filter_words() {
	grep -xE '[a-z]{5}' | grep -vxE "$roman" | grep -vxF -f slurs.txt "$@" | tr a-z A-Z | sort -u
}

filter_words <"$share/dict/american-english" >secrets.txt
filter_words <"$share/dict/american-english-huge" >guesses.txt

folded=$(LC_ALL=C.UTF-8 iconv -f UTF-8 -t ASCII//TRANSLIT "$share/dict/american-english-insane" "$share/dict/british-english-insane")
printf '%s\n' "$folded" | cat - v2/additions.txt | filter_words -f v2/slurs.txt >v2/guesses.txt
# v2/secrets.txt is not generated: it is a model-labelled selection from v2/guesses.txt.

cp "$share/doc/wamerican/copyright" COPYRIGHT
