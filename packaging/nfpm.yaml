# The .deb of any one program. release.sh sets the variables.
name: ${PROGRAM}
version: ${VERSION}
arch: ${ARCH}
section: games
maintainer: The Hot Potato authors
description: ${SUMMARY}
depends:
  - ${DEPENDS}
contents:
  - src: ${TREE}
    dst: /usr
    type: tree
    expand: true
