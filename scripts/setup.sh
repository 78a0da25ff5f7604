#!/bin/sh
# Installs the system packages that building needs, or names them where it cannot.
# Usage: setup.sh [--headless] [PACKAGE...], where --headless leaves out what only the window needs.
set -eu

window="pkg-config libgl-dev libx11-dev libxcursor-dev libxi-dev libxinerama-dev libxrandr-dev libxxf86vm-dev libasound2-dev"
if [ "${1-}" = --headless ]; then
	window=""
	shift
fi
packages="gcc libc6-dev $window $*"

if ! command -v apt-get >/dev/null; then
	case "$(uname -s)" in
	Linux)
		command -v cc >/dev/null && { [ -z "$window" ] || pkg-config --exists gl x11 xcursor xrandr xinerama xi xxf86vm alsa; } && exit 0
		echo "Install a C compiler, pkg-config and the development packages for OpenGL, X11 (Xcursor, Xrandr, Xinerama, Xi, Xxf86vm) and ALSA." >&2
		;;
	Darwin)
		xcode-select -p >/dev/null 2>&1 && exit 0
		echo "Install Xcode's command-line tools: xcode-select --install" >&2
		;;
	*)
		command -v gcc >/dev/null && exit 0
		echo "Install gcc (on Windows, MSYS2's mingw-w64-x86_64-gcc)." >&2
		;;
	esac
	exit 1
fi

missing=""
for package in $packages; do
	dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing" >&2
sudo=""
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
