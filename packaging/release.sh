#!/bin/sh
# Builds programs for release. The Makefile runs it, and sets VERSION, LDFLAGS, CGO_CFLAGS and NFPM.
# Usage: release.sh install|linux|windows DIR PROGRAM...
set -eu
umask 022

id=app.hotpotato.client
action=$1
out=$2
shift 2
case $out in
"") echo "No output directory was given." >&2 && exit 2 ;;
\~ | \~/*) out=$HOME${out#?} ;; # some shells leave PREFIX=~/.local as typed
esac
mkdir -p "$out"
out=$(cd "$out" && pwd)
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT
system=$(go env GOOS)
ARCH=$(go env GOARCH)

# compile DIRECTORY [LINKER FLAGS]
compile() {
	CGO_ENABLED=1 go build -trimpath -tags release,migrated_fynedo -ldflags "-s -w $LDFLAGS ${2-}" -o "$1/" "$source"
}

# install_file FILE PATH
install_file() {
	mkdir -p "$(dirname "$2")"
	install -m 644 "$1" "$2"
}

# install_tree PREFIX COMMAND writes the program's files as they stand under /usr.
install_tree() {
	doc=$1/share/doc/$PROGRAM
	compile "$1/bin"
	go run ./packaging/notices "$system" "$source" >"$temp_dir/notices"
	install_file "$temp_dir/notices" "$doc/copyright"
	install_file README.md "$doc/README.md"
	for page in docs/*.md; do install_file "$page" "$doc/$page"; done
	[ "$system" != darwin ] || return 0
	case $PROGRAM in
	hotpotato)
		{ cat "packaging/$id.desktop" && echo "Exec=$2"; } >"$temp_dir/entry"
		install_file "$temp_dir/entry" "$1/share/applications/$id.desktop"
		install_file assets/icon.png "$1/share/icons/hicolor/256x256/apps/$id.png"
		install_file assets/svg/icon.svg "$1/share/icons/hicolor/scalable/apps/$id.svg"
		;;
	hubd) install_file packaging/hubd.service "$1/lib/systemd/system/hubd.service" ;;
	esac
}

# list_library_depends BINARY prints the packages that BINARY links, with the minimum version of each.
list_library_depends() {
	mkdir -p "$temp_dir/debian" "$temp_dir/DEBIAN" && touch "$temp_dir/debian/control" # it expects a package around it
	found=$(cd "$temp_dir" && dpkg-shlibdeps --warnings=0 -O "$1")
	echo "${found#shlibs:Depends=}"
}

package_linux() {
	name=$PROGRAM-$VERSION-linux-$ARCH
	TREE=$temp_dir/$name
	install_tree "$TREE" "$PROGRAM"
	tar -C "$temp_dir" --owner=0 --group=0 --numeric-owner -czf "$out/$name.tar.gz" "$name"
	DEPENDS=$(list_library_depends "$TREE/bin/$PROGRAM")$extra_depends
	export PROGRAM SUMMARY ARCH TREE DEPENDS
	"$NFPM" package --config packaging/nfpm.yaml --packager deb --target "$out/"
}

package_windows() {
	name=$PROGRAM-$VERSION-windows-amd64
	GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc compile "$temp_dir/$name" "$windows_flags"
	go run ./packaging/notices windows "$source" >"$temp_dir/$name/NOTICES.txt"
	cat /usr/share/doc/mingw-w64-common/copyright >>"$temp_dir/$name/NOTICES.txt" # its runtime is linked in
	cp -R README.md docs "$temp_dir/$name/"
	rm -f "$out/$name.zip"
	(cd "$temp_dir" && zip -qr "$out/$name.zip" "$name")
}

for PROGRAM; do
	source=./$PROGRAM extra_depends=", ca-certificates" windows_flags=""
	case $PROGRAM in
	hotpotato)
		SUMMARY="Two-player games for Chia, with no house to trust"
		source=. windows_flags=-H=windowsgui
		# GLFW loads these by name, so the linker leaves no record of them.
		extra_depends="$extra_depends, libxcursor1, libxi6, libxinerama1, libxrandr2, libxrender1, libxxf86vm1"
		;;
	hubd) SUMMARY="Lobby and relay for Hot Potato players" ;;
	playd) SUMMARY="Hot Potato player with no window, for bots and tests" ;;
	*) echo "There is no program called $PROGRAM: choose hotpotato, hubd or playd." >&2 && exit 2 ;;
	esac
	case $action in
	install) install_tree "$out" "\"$out/bin/$PROGRAM\"" ;; # the desktop's PATH may lack the prefix
	*) "package_$action" ;;
	esac
done
