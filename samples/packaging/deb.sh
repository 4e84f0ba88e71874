#!/bin/sh
# deb.sh VERSION FOLDER: run by make. Packs the built commands, as /usr/bin/hitpipe-*.
# The maintainer is DEBFULLNAME and DEBEMAIL, or else the author of the last commit.
set -eu
version=$1
maintainer=${DEBEMAIL:+${DEBFULLNAME:-hitpipe} <$DEBEMAIL>}
: "${maintainer:=$(git log -1 --format='%an <%ae>' 2>/dev/null)}" "${maintainer:?set DEBEMAIL}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/hitpipe
documents=$root/usr/share/doc/hitpipe

umask 022
PROGRAM_PREFIX=hitpipe- sh samples/packaging/place.sh install "$root/usr" >/dev/null
rm "$root/usr/share/hitpipe/hitpipe-installed" # dpkg keeps the list
strip --remove-section=.comment "$root"/usr/bin/*
gzip -9n "$root"/usr/share/man/man?/*
mkdir -p "$documents" "$root/DEBIAN"
gzip -9n <README.md >"$documents/README.md.gz"
gzip -9n <CHANGELOG.md >"$documents/NEWS.gz"
echo "Copyright $(date +%Y) the hitpipe developers" >"$documents/copyright"
printf 'hitpipe (%s) unstable; urgency=medium\n\n  * See NEWS.gz.\n\n -- %s  %s\n' \
    "$version" "$maintainer" "$(date -R)" | gzip -9n >"$documents/changelog.gz"

echo 'Source: hitpipe' >"$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$root"/usr/bin/*)
cat >"$root/DEBIAN/control" <<CONTROL
Package: hitpipe
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}
Recommends: gnuplot-nox | gnuplot, parallel, ocl-icd-libopencl1
Suggests: python3, slurm-client
Section: science
Priority: optional
Description: Unix filters that reconstruct LHC raw data
 Turns raw data of the CMS pixel detector and ECAL, the LHCb VELO and the
 ALICE ITS into hits, tracks and vertices, on a CPU or a GPU, with the same
 bits on each. The commands are named hitpipe-*; /usr/lib/hitpipe/bin has
 their short names.
CONTROL
dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$2"
